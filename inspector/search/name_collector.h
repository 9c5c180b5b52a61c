/* Reads from a file's DWARF the names that a search can find. */
#pragma once

#include "inspector/debug_file.h"

struct packing;

/*
 * Appends a name_record for each distinct type that the file defines, each followed by its parts,
 * and for each function with code and each global or file-scope variable with storage. A
 * kernel's file gets one for each of its inline functions too.
 */
MUST_CHECK bool names_collect(struct debug_file *file, struct catalog *catalog, struct buffer *out,
			      struct error *err);

/*
 * The same. names_collect() shares the file's packing with its type index; without one, this walks
 * the DWARF through libdw, which takes several times as long.
 */
MUST_CHECK bool names_collect_from(struct debug_file *file, struct catalog *catalog,
				   struct packing *packing, struct buffer *out, struct error *err);
