/* The store's account of its entries, and the order in which they are evicted. Not thread-safe. */
#pragma once

#include <sys/queue.h>

#include "indexer/store/entry.h"

/* Who wants an entry in. It decides what may be evicted to make room. */
enum admission {
	ADMIT_SCANNED,   /* only what has lain unused for long */
	ADMIT_LIKELY,    /* that, and what no request has used yet */
	ADMIT_INDEX,     /* those, and all else but indexes in use; only within their share */
	ADMIT_REQUESTED, /* anything, in the order above */
};

struct lru_key {
	struct store_key key;
	uint64_t encoding; /* wide, so that the struct has no padding */
};
DEFINE_ARRAY(lru_key);

/* An entry's file as it was when last known to be good; any write to it changes this. */
struct seal {
	uint64_t inode;
	struct stamp stamp;
	struct stored contents; /* without a descriptor */
};

struct lru_entry {
	struct lru_key id;
	uint64_t size;
	time_t last_use;  /* or when it was made */
	time_t use_saved; /* when a use was last noted for the next run */
	unsigned uses;
	struct seal seal;
	TAILQ_ENTRY(lru_entry) link;
};
DEFINE_ARRAY(lru_entry);

/* Oldest first. */
struct lru_queue {
	TAILQ_HEAD(, lru_entry) entries;
	uint64_t bytes;
};

struct lru {
	void *tree;
	struct lru_queue unused, used, indexes;
	uint64_t limit; /* of all bytes; the owner sets it */
	uint64_t count;
};

/* Empties it, and leaves its limit. */
void lru_init(struct lru *lru);
void lru_fini(struct lru *lru);

static inline uint64_t lru_bytes(const struct lru *lru)
{
	return lru->unused.bytes + lru->used.bytes + lru->indexes.bytes;
}

struct lru_entry *lru_find(const struct lru *lru, const struct lru_key *id);

/* Adds a copy of `entry`, whose key is new, as the newest or the oldest. NULL if out of memory. */
struct lru_entry *lru_add(struct lru *lru, const struct lru_entry *entry, bool as_oldest);
void lru_remove(struct lru *lru, struct lru_entry *entry);
void lru_note_use(struct lru *lru, struct lru_entry *entry, time_t now);

/* The next entry that `admission` may evict, or NULL. */
struct lru_entry *lru_victim(const struct lru *lru, enum admission admission, time_t now);

/* How many bytes must go before `size` more fit. */
uint64_t lru_excess(const struct lru *lru, uint64_t size);

/* Whether `admission` may evict enough for `size` more bytes. */
bool lru_can_fit(const struct lru *lru, uint64_t size, enum admission admission, time_t now);
