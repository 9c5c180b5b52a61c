/* Getting one file from upstream, once for all who ask for it at the same time. Thread-safe. */
#pragma once

#include <sys/queue.h>

#include "service/upstream/remote_file.h"
#include "service/upstream/upstreams.h"

enum {
	EXPECTED_MAX = 64
};

struct expected_file {
	struct build_id id;
	double until;
};

/* A place among the requests that wait for upstream. */
struct upstream_wait {
	uint64_t client;
	LIST_ENTRY(upstream_wait) link;
};

struct upstream_fetcher {
	const struct upstream_context *upstream; /* borrowed, as is `upstreams` */
	const struct upstream_array *upstreams;

	pthread_mutex_t lock; /* guards all below, and the lower half of each fetch */
	LIST_HEAD(, fetch) fetches;
	LIST_HEAD(, upstream_wait) waits;
	struct expected_file expected[EXPECTED_MAX]; /* the latest, in a ring */
	size_t expected_count;
};

/*
 * Around any other wait for upstream. ERR_BUSY if too many requests, or too many of this
 * client's, are waiting already.
 */
MUST_CHECK bool upstream_fetcher_start_waiting(struct upstream_fetcher *fetcher,
					       struct upstream_wait *wait, struct error *err);
void upstream_fetcher_end_waiting(struct upstream_fetcher *fetcher, struct upstream_wait *wait);

/*
 * A server has just listed this file. So it is well, and silence means that it is unpacking: a
 * fetch that starts soon is waited for beyond --upstream-timeout.
 */
void upstream_fetcher_expect(struct upstream_fetcher *fetcher, const struct build_id *id);

/*
 * Downloads, checks and stores the file. `contents`, unless it is NULL, gets the download, whose
 * descriptor the caller owns. ERR_NOT_FOUND if no server has it, and ERR_BUSY if one has failed, or
 * none has sent a byte for --upstream-timeout.
 */
MUST_CHECK bool upstream_fetcher_get(struct upstream_fetcher *fetcher,
				     const struct remote_name *name, const struct relay *relay,
				     struct located_file *located, struct region *contents,
				     struct error *err);
