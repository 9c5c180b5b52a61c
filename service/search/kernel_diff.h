/* Plans the comparison of two kernels with their modules, from their search indexes. */
#pragma once

#include "inspector/types/diff_plan.h"
#include "service/search/indexes.h"

/*
 * Fills an empty plan with the types that only one kernel has in that form; or, if `name` is not
 * NULL, with all types of that name. `kernels` holds the build ids of two vmlinux files.
 */
MUST_CHECK bool kernel_diff_plan(struct search_indexes *indexes, const struct build_id kernels[2],
				 const char *name, struct diff_plan *plan, struct error *err);
