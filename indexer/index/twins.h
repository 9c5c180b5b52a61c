/* A debug file and its stripped twin, which may be in different packages, as one file. */
#pragma once

#include "indexer/index/origins.h"

struct twins {
	bool has[2]; /* by enum role, as is `origins` */
	struct origin origins[2];
};

/* Having neither is no error. */
MUST_CHECK bool index_find_twins(struct index *index, const struct build_id *id,
				 struct twins *twins, struct error *err);

static inline bool twins_exist(const struct twins *twins)
{
	return twins->has[ROLE_DEBUGINFO] || twins->has[ROLE_EXECUTABLE];
}

/* The debuginfo's facts, with the name, kind and release that the executable knows better. */
struct elf_facts twins_facts(const struct twins *twins);
