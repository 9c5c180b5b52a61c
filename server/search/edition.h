/* One version of a search index, and how it is kept in the store. */
#pragma once

#include "inspector/search/name_index.h"
#include "server/server.h"

/* A zeroed struct is empty. */
struct edition {
	struct name_index index;
	struct store_key key; /* of the plan that it fulfils; zeros until it has every file */
	struct buffer memory;
	struct mapping stored;
};

void edition_fini(struct edition *edition);

/* False unless the store has a sound entry under `key`. */
bool edition_load(struct edition *edition, struct store *store, const struct store_key *key);

/* Offers a whole edition to the store, unless it is there or misses files. */
void edition_save(const struct edition *edition, struct server *server);

/* Saves it, and maps it from that file even if the store refused it: then its pages can be dropped.
 */
void edition_move_to_disk(struct edition *edition, struct server *server);

/* The digest of a file that was skipped because its package had gone. No file has it. */
#define DIGEST_OF_MISSING UINT64_MAX

bool edition_misses_files(const struct edition *edition);
