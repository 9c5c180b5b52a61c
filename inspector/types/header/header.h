/* A type as a self-contained C header. */
#pragma once

#include "inspector/types/index.h"

/*
 * Appends GNU C that defines `type` and all that it needs, with the same sizes and offsets when it
 * is compiled for the file's CPU. Structs that are only pointed to are only declared.
 */
MUST_CHECK bool header_write(struct type_index *index, Dwarf_Die type, struct buffer *out,
			     struct error *err);
