/*
 * The threads that fetch packages: some for requests, and one for what nobody has asked for. Their
 * queues are in the index (see index/remote_needs.h), so they outlast the server.
 */
#pragma once

#include <sys/queue.h>

#include "base/tasks.h"
#include "indexer/index/remote_needs.h"
#include "service/repository/package_fetch.h"

struct running_fetch {
	struct package_fetch fetch;
	bool is_first_reading;
	LIST_ENTRY(running_fetch) link;
};

struct fetcher {
	struct remote *remote; /* borrowed, as is `scan` */
	struct scan_context *scan;
	struct upkeep_policy policy;
	atomic_bool has_listed; /* every repository has been tried */

	/* Held to change `running`, and while the index is asked; `lock` never waits for that. */
	pthread_mutex_t queue_lock;
	pthread_mutex_t lock; /* guards all below */
	pthread_cond_t changed;
	uint64_t changes; /* rises when a queue, or the state of a package, may have changed */
	uint64_t ended;   /* fetches so far */
	LIST_HEAD(, running_fetch) running;
};

/* It must not be moved. A zeroed fetcher may be stopped. */
void fetcher_init(struct fetcher *fetcher, struct remote *remote, struct scan_context *scan);
MUST_CHECK bool fetcher_start(struct fetcher *fetcher, struct tasks *tasks, struct error *err);
void fetcher_stop(struct fetcher *fetcher);

/* Whether any package can be listed. If not, there is no need to ask. */
static inline bool fetcher_is_in_use(const struct fetcher *fetcher)
{
	return fetcher->remote->specs.list.count || fetcher->scan->config->passive;
}

void fetcher_note_change(struct fetcher *fetcher);
void fetcher_note_listing(struct fetcher *fetcher, bool expects_more);

uint64_t fetcher_changes(struct fetcher *fetcher);

/* No package was fetched between two calls that give the same number, unless that is 0. */
uint64_t fetcher_idle_stamp(struct fetcher *fetcher);

/* Waits until fetcher_changes() is not `seen`. False at `deadline`, and once the server stops. */
bool fetcher_await_change(struct fetcher *fetcher, uint64_t seen, double deadline);

struct fetch_progress {
	uint64_t packages, done, total;
	uint64_t unasked; /* the part of `total` that no request wants */
};

/* Of the packages of one build that are being read; with 0, of all that are being fetched. */
struct fetch_progress fetcher_progress(struct fetcher *fetcher, uint64_t build);
