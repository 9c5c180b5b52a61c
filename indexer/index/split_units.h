/* Which .dwo and .dwp files hold which DWO ids. Those files are members with no ELF facts. */
#pragma once

#include "indexer/index/index.h"
#include "indexer/origin.h"

/*
 * The best file with that id, of an origin that `accepts` if it can; or ERR_NOT_FOUND. One in a
 * package or a folder of the build id `near` wins; but an upload comes after all that was there
 * before it.
 */
MUST_CHECK bool index_find_split_unit(struct index *index, uint64_t dwo_id,
				      const struct build_id *near, origin_filter *accepts,
				      struct located_file *found, struct error *err);

/* A number that changes when such a file is recorded; 0 while there is none. */
MUST_CHECK bool index_split_version(struct index *index, uint64_t *version, struct error *err);
