/*
 * The bounded cache of prepared files, in DIR/v1/. It may be deleted at any time. Entries are only
 * ever added whole and removed, never changed, so an open one stays good. Any thread may call
 * these. Only store_usage(), and those that are told not to block, never wait for the disk.
 */
#pragma once

#include "indexer/store/lru.h"

struct store;

struct store_usage {
	uint64_t bytes, limit, entries;
	uint64_t evictions, damaged; /* since start-up */
	uint64_t uncompressed;       /* see store_first_uncompressed() */
	double disk_free_ratio;
};

struct store_config {
	uint64_t limit;            /* 0: 20 GiB, or a quarter of the free space if that is less */
	uint64_t min_free_percent; /* of the disk, below which nothing is wanted unasked */
};

/* It borrows `dir`. */
MUST_CHECK bool store_new(const char *dir, struct store_config config, struct store **out,
			  struct error *err);
void store_free(struct store *store);

/* Notes uses on disk, for the next run, and measures the free space. Call it now and then. */
void store_maintain(struct store *store);

/* As it was given. */
const char *store_dir(const struct store *store);

/*
 * Takes stock of the entries that earlier runs left. Look-ups work meanwhile, so call it once from
 * a thread that can wait. Only requested entries are admitted until it is done.
 */
void store_load(struct store *store);

/*
 * Opens an entry that is known to be undamaged, and counts it as used; a damaged one is removed.
 * Fails with ERR_NOT_FOUND, or, unless `may_block`, with ERR_WOULD_BLOCK where it would have to
 * wait. `uses`, if not NULL, gets the number of times that it has been opened.
 */
MUST_CHECK bool store_open(struct store *store, const struct store_key *key, enum encoding encoding,
			   bool may_block, struct stored *out, unsigned *uses, struct error *err);

/* As store_open(), but it may block, and the entry does not count as used. */
MUST_CHECK bool store_peek(struct store *store, const struct store_key *key, enum encoding encoding,
			   struct stored *out, struct error *err);

void store_remove(struct store *store, const struct store_key *key, enum encoding encoding);

void store_clear(struct store *store);

bool store_contains(struct store *store, const struct store_key *key, enum encoding encoding);

/* In whichever encoding. */
static inline bool store_contains_any(struct store *store, const struct store_key *key)
{
	return store_contains(store, key, ENCODING_ZSTD) ||
	       store_contains(store, key, ENCODING_PLAIN);
}

/* Whether to make an entry of `size` bytes that nobody has asked for. */
bool store_has_room(struct store *store, uint64_t size, enum admission admission, bool may_block);

/* Names a finished entry, which stays the caller's and readable. False if it was not added. */
bool store_admit(struct store *store, const struct store_key *key, const struct stored *entry,
		 enum admission admission);

/*
 * One thread may go through the plain entries that had no zstd form when they were loaded, or added
 * unasked. The first stays the same until it is passed. False if there is none.
 */
bool store_first_uncompressed(struct store *store, struct store_key *key);
void store_pass_uncompressed(struct store *store);

/* Adds the zstd form of a plain entry, in its place unless that has been used. */
void store_admit_compressed(struct store *store, const struct store_key *key,
			    const struct stored *entry);

struct store_usage store_usage(struct store *store);
