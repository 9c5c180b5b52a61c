/* Makes identical concurrent requests share one piece of work, whose result is a store entry. */
#pragma once

#include <sys/queue.h>

#include "base/tasks.h"
#include "indexer/store/entry.h"

struct single_flight {
	struct tasks *tasks;  /* borrowed */
	pthread_mutex_t lock; /* guards the list and all work in it */
	LIST_HEAD(, shared_work) pending;
};

struct work_plan {
	struct store_key key; /* with `encoding`, what makes two plans identical */
	enum encoding encoding;
	/* Has a thread of its own. It fails or calls shared_work_deliver(), and may go on after. */
	bool (*run)(struct shared_work *work, void *context, struct error *err);
	void *context;
	void (*release)(void *context); /* called exactly once, whether or not `run` is */
};

/*
 * Starts the work unless it is under way, and waits for its result unless `out` is NULL. The wait
 * ends with that of the thread's requester, and work that all have stopped waiting for is dropped.
 */
MUST_CHECK bool single_flight_join(struct single_flight *group, const struct work_plan *plan,
				   struct stored *out, struct error *err);

/* Gives the result, and its descriptor, to all who wait. Only the first call counts. */
void shared_work_deliver(struct shared_work *work, struct stored *result);
