/*
 * An index holds what one kind of question needs of a file, so that it takes neither the DWARF nor
 * time to prepare. A server derives each once and stores it. Every answer is the same without.
 *
 * An index opens as a debug_file: `image` has the real file's headers, and sections without
 * contents; `index` has what the writer wrote, aligned to 8 bytes. It has no DWARF.
 */
#pragma once

#include "inspector/debug_file.h"

/*
 * Appends to `out`, which is empty. Unless the error is a passing one, a failure or an empty `out`
 * means that the file has no index, and that questions go to its DWARF.
 */
typedef bool derive_function(struct debug_file *file, struct catalog *catalog, struct buffer *out,
			     struct error *err);

/* Appends the file's headers and then `payload`. The size of `out` must be a multiple of 8. */
void file_index_wrap(const struct debug_file *file, struct bytes payload, struct buffer *out);

/* Takes over `mapped`, which holds from `offset` on what file_index_wrap() wrote. */
MUST_CHECK bool file_index_open(struct mapping *mapped, size_t offset,
				const struct identity *identity, const struct workspace *workspace,
				struct debug_file **out, struct error *err);

/*
 * Opens the index of the build id's debuginfo if the catalog has it, and else the real file, as
 * catalog_open_either() does. debug_file_is_index() tells which.
 */
MUST_CHECK bool catalog_open_indexed(struct catalog *catalog, const struct build_id *id,
				     enum index_kind kind, struct debug_file **out,
				     struct error *err);

/*
 * For a reader that finds an index malformed; `err` says how. It is false. A catalog that keeps
 * indexes then has this one made again, and answers the question anew from the real file.
 */
bool file_index_reject(struct debug_file *file, struct error *err);
