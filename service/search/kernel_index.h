/* The files that share a search index: those of one kernel, or all that belong to none. */
#pragma once

#include "indexer/index/kernels.h"
#include "service/search/snapshot.h"

/* What should be indexed. Plain data. */
struct search_plan {
	struct store_key key; /* changes with any of the files */
	uint64_t file_count;
	uint64_t over_budget; /* more files, which are left out */
};

struct search_index {
	struct kernel kernel; /* zeros for the files outside any */
	struct search_plan plan;
	struct search_snapshot snapshot;
	uint64_t pending;  /* the files of the plan that the snapshot lacks */
	uint64_t failures; /* in a row */
	double next_attempt;
};
DEFINE_ARRAY(search_index);

/* Appends an item for each file of the index, in the order in which to index them. */
MUST_CHECK bool search_plan_files(const struct search_context *context, const struct kernel *kernel,
				  struct dwarf_file_array *files, struct search_plan *plan,
				  struct error *err);

static inline bool search_index_is_done(const struct search_index *index)
{
	return store_key_equal(&index->snapshot.key, &index->plan.key);
}
