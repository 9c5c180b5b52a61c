/* One version of a search index, and how it is kept in the store. */
#pragma once

#include "inspector/search/name_index.h"
#include "service/search/context.h"

/* A zeroed struct is empty. */
struct search_snapshot {
	struct name_index index;
	struct store_key key; /* of the plan that it fulfils; zeros until it has every file */
	struct buffer memory;
	struct mapping stored;
	int fd; /* these two are of `stored`, if that is mapped */
	struct stamp stamp;
};

void snapshot_fini(struct search_snapshot *snapshot);

/* False once the file that it maps has been written to. Then none of it may be read. */
bool snapshot_is_intact(const struct search_snapshot *snapshot);

/* False unless the store has a sound entry under `key`. */
bool snapshot_load(struct search_snapshot *snapshot, struct store *store,
		   const struct store_key *key);

/* Offers a whole snapshot to the store, unless it is there or misses files. */
void snapshot_save(const struct search_snapshot *snapshot, const struct search_context *context);

/* Saves it, and maps that file even if the store refused it, so that its pages can be dropped. */
void snapshot_move_to_disk(struct search_snapshot *snapshot, const struct search_context *context);

/* The digest of a file that was skipped because its package had gone. No file has it. */
#define DIGEST_OF_MISSING UINT64_MAX

bool snapshot_misses_files(const struct search_snapshot *snapshot);
