/*
 * Who waits for what a thread is doing. As a thread's interruption does in other languages, this
 * belongs to the thread, so the code between a request and its waits need not pass it on. A thread
 * without a requester works for the server itself, and never gives up.
 */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* How often a thread that waits looks whether its requester still does. */
#define REQUESTER_CHECK_SECONDS 0.1

/* Counts the time for which each client holds workers. Any thread may call it. */
struct work_meter {
	void (*charge)(struct work_meter *self, uint64_t client, double seconds);
};

struct requester {
	/* Called on the thread that works for it, with no lock held. Once false, it stays so. */
	bool (*still_waits)(struct requester *self);
	uint64_t client;          /* the requests of one client share its turns */
	struct work_meter *meter; /* outlasts all work; may be NULL */
	bool is_over_share;       /* it has been refused a place that others would get */
};

/* Whether a client that has `own` places in a queue must leave the `vacant` ones to others. */
bool client_has_its_share(uint64_t own, uint64_t vacant);

/* That of this thread; or NULL. */
struct requester *requester_current(void);

/* Makes this thread work for `requester`, which may be NULL. Returns the one before. */
struct requester *requester_replace(struct requester *requester);

/* For work that is done on behalf of this thread's requester, and so counts as its client's. */
struct requester requester_inherit(bool (*still_waits)(struct requester *self));

/* Fails with ERR_BUSY once this thread's requester no longer waits. */
MUST_CHECK bool requester_check(struct error *err);

/* As pthread_cond_wait(), but it may wake for no reason, and fails as requester_check() does. */
MUST_CHECK bool requester_wait(pthread_cond_t *condition, pthread_mutex_t *mutex,
			       struct error *err);
