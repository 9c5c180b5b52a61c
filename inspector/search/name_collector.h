/* Reads from a file's DWARF the names that a search can find. */
#pragma once

#include "inspector/debug_file.h"

/*
 * Appends a name_record for each distinct type that the file defines, each followed by its parts,
 * and for each function with code and each global or file-scope variable with storage.
 */
MUST_CHECK bool names_collect(struct debug_file *file, struct catalog *catalog, struct buffer *out,
			      struct error *err);
