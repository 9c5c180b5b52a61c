/* The store's account of its entries, and the order in which they are evicted. Not thread-safe. */
#pragma once

#include <sys/queue.h>

#include "indexer/store/store.h"

struct ledger_key {
	struct store_key key;
	uint64_t encoding; /* wide, so that the struct has no padding */
};

/* An entry's file as it was when last known to be good; any write to it changes this. */
struct seal {
	uint64_t inode;
	struct stamp stamp;
};

struct ledger_entry {
	struct ledger_key id;
	uint64_t size;
	time_t last_use; /* or when it was made */
	unsigned uses;
	struct seal seal;
	TAILQ_ENTRY(ledger_entry) link;
};

/* Oldest first. */
struct ledger_queue {
	TAILQ_HEAD(, ledger_entry) entries;
	uint64_t bytes;
};

struct ledger {
	void *tree;
	struct ledger_queue unused, used;
	uint64_t count;
};

void ledger_init(struct ledger *ledger);
void ledger_fini(struct ledger *ledger);

static inline uint64_t ledger_bytes(const struct ledger *ledger)
{
	return ledger->unused.bytes + ledger->used.bytes;
}

struct ledger_entry *ledger_find(const struct ledger *ledger, const struct ledger_key *id);

/* Adds a copy of `entry`, whose key is new, as the newest or the oldest. NULL if out of memory. */
struct ledger_entry *ledger_add(struct ledger *ledger, const struct ledger_entry *entry,
				bool as_oldest);
void ledger_remove(struct ledger *ledger, struct ledger_entry *entry);
void ledger_note_use(struct ledger *ledger, struct ledger_entry *entry, time_t now);

/* The next entry that `admission` may evict, or NULL. */
struct ledger_entry *ledger_victim(const struct ledger *ledger, enum admission admission,
				   time_t now);

/* Whether `admission` may evict at least `bytes`. */
bool ledger_can_free(const struct ledger *ledger, uint64_t bytes, enum admission admission,
		     time_t now);
