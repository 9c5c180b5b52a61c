/* A file's .eh_frame, open in libdw. */
#pragma once

#include "inspector/debug_file.h"

/*
 * The file, which has the section, owns the result; it is NULL if libdw cannot use the section.
 * A module's is relocated first.
 */
MUST_CHECK bool eh_frame_of(struct debug_file *file, Dwarf_CFI **cfi, struct error *err);
