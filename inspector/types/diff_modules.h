/* Comparing two kernels together with their modules, by the plan in the query's body. */
#pragma once

#include "inspector/types/diff_plan.h"
#include "inspector/types/lookup.h"

/*
 * `indexes` must be those of two vmlinux files. Warns of what the plan leaves out; if that is all
 * modules, it has no types.
 */
MUST_CHECK bool diff_modules_read_plan(struct query *query, struct type_index *indexes[2],
				       struct diff_plan *plan, struct error *err);

/* As diff_all_types(). */
MUST_CHECK bool diff_modules_list(struct query *query, struct type_index *indexes[2],
				  const struct diff_plan *plan, struct error *err);

/* If the vmlinux of *index does not define the type, but a module does, turns to that module. */
MUST_CHECK bool diff_modules_find(struct query *query, const struct diff_plan *plan, size_t side,
				  const struct type_request *request, struct type_index **index,
				  struct error *err);
