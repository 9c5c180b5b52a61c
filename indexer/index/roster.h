/*
 * The packages that were scanned without a problem, read from the index in one pass. A rescan looks
 * each file up here first, which costs a fraction of a query.
 */
#pragma once

#include "indexer/index/packages.h"

/* A zeroed struct is empty. */
struct roster {
	struct roster_slot *slots; /* a hash table, at most half full */
	size_t slot_count;
};

MUST_CHECK bool roster_init(struct roster *roster, struct index *index, struct error *err);
void roster_fini(struct roster *roster);

/* The package's id if it is listed as it is now, or 0. */
int64_t roster_find(const struct roster *roster, const struct package *package);
