/*
 * The large entries that a download or a worker has open. One that did not fit in the store, or has
 * been evicted, takes its room on the disk for that long; so whoever wants it meanwhile gets the
 * same file, and not one more copy. Any thread may call these.
 */
#pragma once

#include "indexer/store/entry.h"

struct open_entries {
	pthread_mutex_t lock; /* guards the list */
	ARRAY(struct open_entry) list;
};

#define OPEN_ENTRIES_INIT ((struct open_entries){ PTHREAD_MUTEX_INITIALIZER })

void open_entries_fini(struct open_entries *entries);

/* Counts `entry` as open until its descriptor is closed, with all copies and mappings of that. */
void open_entries_add(struct open_entries *entries, const struct store_key *key,
		      const struct stored *entry);

/* Opens one that has no name in the store, and counts it likewise. It blocks. */
bool open_entries_share(struct open_entries *entries, const struct store_key *key,
			enum encoding encoding, struct stored *out);

/* Lets go of those that nobody has open. Call it now and then. */
void open_entries_sweep(struct open_entries *entries);
