/* Finding where a file's bytes are. */
#pragma once

#include "indexer/index/index.h"
#include "indexer/store/extraction.h"

/*
 * The best file for `role`, or ERR_NOT_FOUND. The higher grade wins, then an origin that `accepts`,
 * which may be NULL, then a sound copy, then the newer package; but an upload comes after all that
 * was there before it.
 */
MUST_CHECK bool index_find(struct index *index, const struct build_id *id, enum role role,
			   origin_filter *accepts, struct located_file *found, struct error *err);

/* The nested archive that holds `file`, whose member.parent is not 0. */
MUST_CHECK bool index_find_parent(struct index *index, const struct located_file *file,
				  struct located_file *parent, struct error *err);

/*
 * Appends each ELF file within EXTRACT_REACH of `file` in the same archive, in order, with the view
 * that clients are likely to ask for.
 */
MUST_CHECK bool index_list_neighbours(struct index *index, const struct located_file *file,
				      struct extraction_array *neighbours, struct error *err);
