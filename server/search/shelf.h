/* The files that share a search index: those of one kernel, or all that belong to none. */
#pragma once

#include "indexer/index/kernels.h"
#include "inspector/search/name_index.h"
#include "server/server.h"

/* What should be indexed. Plain data. */
struct shelf_plan {
	struct store_key key; /* changes with any of the files */
	uint64_t file_count;
	uint64_t over_budget; /* more files, which are left out */
};

/* A search index, with the memory that holds it. A zeroed struct is empty. */
struct edition {
	struct name_index index;
	struct store_key key; /* of the plan that it fulfils; zeros until it has every file */
	struct buffer memory;
	struct mapping stored;
};

struct shelf {
	struct kernel kernel; /* zeros for the files outside any */
	struct shelf_plan plan;
	struct edition edition;
	uint64_t pending; /* the files of the plan that the edition lacks */
	double next_attempt;
};

/* Appends a struct debug_file for each file of the shelf, in the order in which to index them. */
MUST_CHECK bool shelf_list_files(struct server *server, const struct kernel *kernel,
				 struct buffer *files, struct shelf_plan *plan, struct error *err);

static inline bool shelf_is_done(const struct shelf *shelf)
{
	return memcmp(&shelf->edition.key, &shelf->plan.key, sizeof shelf->plan.key) == 0;
}

void edition_fini(struct edition *edition);

/* False unless the store has a sound entry under `key`. */
bool edition_load(struct edition *edition, struct store *store, const struct store_key *key);

/* Offers a whole edition to the store, unless it is there or misses files. */
void edition_save(const struct edition *edition, struct server *server);

/* The digest of a file that was skipped because its package had gone. No file has it. */
#define DIGEST_OF_MISSING UINT64_MAX

bool edition_misses_files(const struct edition *edition);
