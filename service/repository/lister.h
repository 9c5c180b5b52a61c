/* Keeps the index's list of what the repositories have up to date. */
#pragma once

#include "service/repository/fetcher.h"

/* Times are by clock_now(), but for `valid_until`. */
struct listed_repository {
	const struct repository_spec *spec;
	int64_t id;
	struct path
		base; /* where the last good reading of this process was from, and what it found */
	struct validators validators;
	int64_t valid_until;
	bool needs_signatures;

	uint64_t failures; /* in a row */
	double retry_at;
	uint64_t logged_error; /* its hash */
	bool may_bring_ids;    /* it has never been read, for a reason that may pass */
};

struct lister {
	struct fetcher *fetcher; /* borrowed */
	pthread_mutex_t lock;    /* is held while reading, and guards the list */
	ARRAY(struct listed_repository) repositories;
	bool has_dropped_others; /* those that only an earlier run was given */
};

/* Makes the index's repositories those of the flags. A zeroed lister may be finished. */
MUST_CHECK bool lister_init(struct lister *lister, struct fetcher *fetcher, struct error *err);
void lister_fini(struct lister *lister);

/* Reads them all once. What fails is recorded and logged, and what it listed before stays. */
void lister_read_all(void *self);

/* For tasks_start(): tries those that failed again, ever less often, until the server stops. */
void lister_retry(void *self);
