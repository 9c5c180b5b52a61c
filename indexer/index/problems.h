/* What was wrong with the files that were scanned. */
#pragma once

#include "base/json.h"
#include "indexer/index/index.h"

struct listed_problem {
	uint64_t number;
	const char *path, *member, *reason;
};

/* Visits the problems from number `first` on, until `visit` returns false. */
MUST_CHECK bool index_list_problems(struct index *index, uint64_t first,
				    bool (*visit)(void *context, const struct listed_problem *),
				    void *context, struct error *err);

/* Appends a package's first 1000 problems, with `member` and `reason`, to a JSON array. */
MUST_CHECK bool index_list_package_problems(struct index *index, const char *path, cJSON *problems,
					    struct error *err);

/* Whether this very problem is on record, and so has been logged. */
bool index_has_problem(struct index *index, const char *path, const char *member,
		       const char *reason);

/*
 * Earlier versions took a lack of memory for a file that cannot be relocated, and so served it as
 * it is. This has such files relocated on request, until a scan records them anew.
 */
MUST_CHECK bool index_revoke_shortages(struct index *index, struct error *err);
