/* Makes the address index of a file. */
#pragma once

#include "inspector/addresses/index/address_index.h"

/*
 * An index gives no warnings. So it fails, with ERR_BAD_INPUT, for a file whose answers could have
 * one or could improve: its DWARF or symbols are missing or damaged, or depend on a file that is.
 */
derive_function address_index_write;
