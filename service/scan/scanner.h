/* The thread that keeps the index up to date. */
#pragma once

#include "service/scan/context.h"

enum chore {
	CHORE_SCAN,
	CHORE_GROOM,
	CHORE_RETRY, /* a scan of the folders, as the last one left files, or one has changed */
	CHORE_COUNT,
};

struct scanner {
	struct scan_context context;

	pthread_mutex_t lock; /* guards the next four */
	pthread_cond_t due_changed;
	double due[CHORE_COUNT];
	uint64_t unfinished_scans; /* in a row */
	bool groom_is_ordered;

	uint64_t logged_error; /* a hash of why the index cannot be used; for the thread alone */
};

/* Takes the borrowed half of `context`. A zeroed scanner may be stopped and finished. */
MUST_CHECK bool scanner_init(struct scanner *scanner, const struct scan_context *context,
			     struct error *err);
void scanner_fini(struct scanner *scanner);

/* For tasks_start(). It returns soon after scanner_stop(), once LANE_SCAN is stopped too. */
void scanner_run(void *self);
void scanner_stop(struct scanner *scanner);

/* Has a chore done once the present one ends. Such a grooming spares no folder that is away. */
void scanner_request(struct scanner *scanner, enum chore chore);
