/* The files that share a search index: those of one kernel, or all that belong to none. */
#pragma once

#include "indexer/index/kernels.h"
#include "server/search/edition.h"

/* What should be indexed. Plain data. */
struct shelf_plan {
	struct store_key key; /* changes with any of the files */
	uint64_t file_count;
	uint64_t over_budget; /* more files, which are left out */
};

struct shelf {
	struct kernel kernel; /* zeros for the files outside any */
	struct shelf_plan plan;
	struct edition edition;
	uint64_t pending; /* the files of the plan that the edition lacks */
	double next_attempt;
};
DEFINE_ARRAY(shelf);

/* Appends an item for each file of the shelf, in the order in which to index them. */
MUST_CHECK bool shelf_list_files(struct server *server, const struct kernel *kernel,
				 struct dwarf_file_array *files, struct shelf_plan *plan,
				 struct error *err);

static inline bool shelf_is_done(const struct shelf *shelf)
{
	return memcmp(&shelf->edition.key, &shelf->plan.key, sizeof shelf->plan.key) == 0;
}
