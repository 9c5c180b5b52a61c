/* A request while it waits for work: its place in the queue, and whether its client hung up. */
#pragma once

#include "server/http/request.h"

struct waiter {
	struct requester requester;
	struct request *request;
	int socket; /* borrowed; it stays open while the connection is suspended */
	double entered, delay;
	bool is_probed, is_gone;
};

/* On the HTTP thread. Fails with 429 or 503 if the request may not wait. */
MUST_CHECK bool waiter_enter(struct waiter *waiter, struct request *request, struct error *err);

/* On the request's own thread, which works for the waiter from then on. It may hold it back. */
void waiter_begin(struct waiter *waiter);

/* Gives up the place that waiter_enter() took. */
void waiter_leave(struct waiter *waiter);
