/* How far scanning has come, for those who wait for it or report it. Any thread may call these. */
#pragma once

#include <stdint.h>

#include "indexer/index/index.h"

struct scan_status {
	bool scanning;
	bool first_scan_pending; /* or it is held up; so a miss proves nothing yet */
	bool is_held_up;         /* since files were left, and until a scan leaves none */
	uint64_t scans_completed;
	uint64_t changes; /* rises whenever the index may have gained a file */
	/* Of the new and changed files in the current scan. */
	uint64_t files_total, files_done;
	uint64_t bytes_total, bytes_done;
	uint64_t elves, problems;
	uint64_t files_left; /* that must be scanned again, as after a shortage */
};

struct scan_state {
	struct index *index; /* tells --passive servers whether scanning is held up */
	bool passive;        /* so it is told by the index */

	pthread_mutex_t lock; /* guards all below */
	pthread_cond_t changed;
	bool stopping;
	double waiting_ends; /* for misses during the first scan */
	double progress_shown;
	struct scan_status status;
};

/* The index is borrowed. */
void scan_state_init(struct scan_state *state, struct index *index, bool passive);

struct scan_status scan_state_status(struct scan_state *state);
bool scan_state_is_stopping(struct scan_state *state);

#define SCAN_MAY_FIND_IT "not found so far, but not all files have been scanned yet"

/*
 * For a miss during the first scan: waits until `changes` differs from `seen`. ERR_BUSY once that
 * scan has taken longer than --startup-wait. ERR_WOULD_BLOCK in place of waiting, unless
 * `may_block`.
 */
MUST_CHECK bool scan_state_await_change(struct scan_state *state, uint64_t seen, bool may_block,
					struct error *err);

/* The rest is for those who scan. */
void scan_state_expect_first(struct scan_state *state, uint64_t startup_wait);
void scan_state_begin(struct scan_state *state);
/* Adds the counts in `step` to the status. */
void scan_state_advance(struct scan_state *state, const struct scan_status *step);
/* Before a scan is finished. It writes to the index whether files are left. */
void scan_state_tell_replicas(struct scan_state *state);
void scan_state_finish(struct scan_state *state, bool was_retry);
void scan_state_stop(struct scan_state *state);
