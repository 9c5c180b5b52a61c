/* The files being scanned, so that the scan and requests never read one twice at once. */
#pragma once

#include <stdbool.h>
#include <sys/queue.h>

#include "base/cleanup.h"

struct path_lock {
	struct path_locks *locks; /* NULL once released */
	const char *path;         /* borrowed */
	bool is_urgent;
	LIST_ENTRY(path_lock) link;
};

struct path_locks {
	unsigned urgent_limit;

	pthread_mutex_t lock; /* guards all below */
	pthread_cond_t released;
	LIST_HEAD(, path_lock) held;
	unsigned urgent_count;
};

/*
 * Locks `path`; an urgent one first waits until fewer than `urgent_limit` are held. If
 * another thread has it, this waits for its release and returns false, without the lock.
 */
bool path_lock_init(struct path_lock *held, struct path_locks *locks, const char *path,
		    bool is_urgent);
void path_lock_fini(struct path_lock *held);
