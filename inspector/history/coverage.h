/* Which kernels a history has searched, and why it has left out the others. */
#pragma once

#include "inspector/history/plan.h"

/* A zeroed struct is empty. */
struct coverage {
	uint64_t counts[OMISSION_COUNT];
	cJSON *left_out; /* owned */
};

void coverage_fini(struct coverage *coverage);

/* `reason` is NULL for the omission's own. */
void coverage_add(struct coverage *coverage, const struct history_kernel *kernel,
		  enum omission omission, const char *reason);

/* Whether more kernels will be searched if the question is put again in a while. */
static inline bool coverage_will_grow(const struct coverage *coverage)
{
	return coverage->counts[OMISSION_UNINDEXED] || coverage->counts[OMISSION_NAMES_PENDING];
}

/* Adds `kernels`, and to the `warning`. Call it once. */
void coverage_describe(struct coverage *coverage, const struct history_plan *plan, cJSON *answer);
