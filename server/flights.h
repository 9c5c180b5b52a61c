/* Makes identical concurrent requests share one piece of work, whose result is a store entry. */
#pragma once

#include "indexer/store/entry.h"
#include "server/tasks.h"

struct flights;
struct flight;

struct flight_plan {
	struct store_key key; /* with `encoding`, what makes two flights identical */
	enum encoding encoding;
	/*
	 * Runs on a thread of its own, and calls flight_deliver() unless it fails. It may go on
	 * after.
	 */
	bool (*run)(struct flight *flight, void *context, struct error *err);
	void *context;
	void (*release)(void *context); /* called exactly once, whether or not `run` is */
};

MUST_CHECK bool flights_new(struct tasks *tasks, struct flights **out, struct error *err);
void flights_free(struct flights *flights);

/* Starts the work unless it is under way, and waits for its result unless `out` is NULL. */
MUST_CHECK bool flights_join(struct flights *flights, const struct flight_plan *plan,
			     struct stored *out, struct error *err);

/* Gives the result, and its descriptor, to all who wait. Only the first call counts. */
void flight_deliver(struct flight *flight, struct stored *result);
