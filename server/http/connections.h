/*
 * The limits on connections. libmicrohttpd would leave one too many unanswered, or drop it; we let
 * a few more in, to tell them why they are refused. Any thread may call these.
 */
#pragma once

#include "server/http/request.h"

struct connections {
	const struct options *options;
	pthread_mutex_t lock; /* guards all below */
	void *clients;        /* a tree of those that have connections */
	uint64_t count;       /* of admitted ones */
};

/* What to let libmicrohttpd accept, for a limit of ours. */
static inline uint64_t connections_with_spare(uint64_t limit)
{
	return limit + limit / 4 + 16;
}

/* For MHD_OPTION_NOTIFY_CONNECTION, with a struct connections as its context. */
void connections_notify(void *context, struct MHD_Connection *connection, void **state,
			enum MHD_ConnectionNotificationCode event);

/* Fails with 429 or 503 if the request's connection was one too many. */
MUST_CHECK bool connections_admit(struct request *request, struct error *err);
