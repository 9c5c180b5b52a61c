/* The debuginfo and the executable of a build id, which may be in different packages. */
#pragma once

#include "indexer/index/locations.h"

struct file_pair {
	bool has[2]; /* by enum role, as is `files` */
	struct located_file files[2];
};

/* Having neither is no error. */
MUST_CHECK bool index_find_pair(struct index *index, const struct build_id *id,
				origin_filter *accepts, struct file_pair *pair, struct error *err);

static inline bool file_pair_exists(const struct file_pair *pair)
{
	return pair->has[ROLE_DEBUGINFO] || pair->has[ROLE_EXECUTABLE];
}

/* The debuginfo's facts, with the name, kind and release that the executable knows better. */
struct elf_facts file_pair_facts(const struct file_pair *pair);
