/* The scanned files that are on record, and forgetting them. */
#pragma once

#include "indexer/index/index.h"
#include "indexer/origin.h"

/*
 * A recipe stands for the limits, relocator and -Z command that a file was scanned with; a change
 * has its problems retried. This one matches none, for a failure that may pass by itself.
 */
enum {
	RECIPE_RETRY = -1
};

struct index_totals {
	uint64_t packages, loose_files, elves, problems;
};

/* Sets *row if the package is recorded as it is now, and to 0 if it needs scanning. */
MUST_CHECK bool index_find_current(struct index *index, const struct origin *package,
				   int64_t recipe, int64_t *row, struct error *err);

/* Whether members are on record for the package, as it is now or as it was. */
bool index_serves(struct index *index, const struct origin *package);

/* Appends the package's distinct build ids, in the order of its members. */
MUST_CHECK bool index_list_build_ids(struct index *index, const char *path,
				     struct build_id_array *ids, struct error *err);

/*
 * Asks `is_gone` about the next few hundred packages after id *after, and forgets those that are.
 * Advances *after, to 0 at the end.
 */
MUST_CHECK bool index_groom_step(struct index *index, int64_t *after,
				 bool (*is_gone)(void *context, const struct origin *package),
				 void *context, struct error *err);

MUST_CHECK bool index_totals(struct index *index, struct index_totals *totals, struct error *err);
/* Copies of a file, and its debug and stripped halves, are one. It takes time for each file. */
MUST_CHECK bool index_count_build_ids(struct index *index, uint64_t *count, struct error *err);
