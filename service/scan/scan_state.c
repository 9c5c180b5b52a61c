#include "service/scan/scan_state.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "indexer/index/held_up_scan.h"

void scan_state_init(struct scan_state *state, struct index *index, bool passive)
{
	*state = (struct scan_state){ index, passive, PTHREAD_MUTEX_INITIALIZER,
				      PTHREAD_COND_INITIALIZER };
}

struct scan_status scan_state_status(struct scan_state *state)
{
	bool writer_is_held_up = state->passive && index_has_held_up_scan(state->index);
	LOCK_SCOPE(&state->lock);
	struct scan_status status = state->status;

	status.is_held_up |= writer_is_held_up;
	status.first_scan_pending |= status.is_held_up;
	return status;
}

bool scan_state_is_stopping(struct scan_state *state)
{
	LOCK_SCOPE(&state->lock);

	return state->stopping;
}

bool scan_state_await_change(struct scan_state *state, uint64_t seen, bool may_block,
			     struct error *err)
{
	LOCK_SCOPE(&state->lock);

	while (state->status.changes == seen) {
		if (state->stopping || clock_now() >= state->waiting_ends)
			return fail(err, ERR_BUSY, SCAN_MAY_FIND_IT);
		if (!may_block)
			return fail(err, ERR_WOULD_BLOCK, "the first scan is under way");
		clock_wait(&state->changed, &state->lock, state->waiting_ends);
	}
	return true;
}

static void tell_replicas(struct scan_state *state, bool is_held_up)
{
	struct error err;

	/* Stopping fails the scans under way, and skips the others. */
	if (!scan_state_is_stopping(state) &&
	    !index_note_held_up_scan(state->index, is_held_up, &err))
		log_line(LOG_ERROR, "cannot tell --passive servers of the scan: %s", err.message);
}

static void add_step(struct scan_state *state, const struct scan_status *step)
{
	LOCK_SCOPE(&state->lock);
	struct scan_status *status = &state->status;
	char line[128];

	status->files_total += step->files_total;
	status->files_done += step->files_done;
	status->bytes_total += step->bytes_total;
	status->bytes_done += step->bytes_done;
	status->files_left += step->files_left;
	status->is_held_up |= step->files_left > 0;
	status->elves += step->elves;
	status->problems += step->problems;
	status->changes += step->changes;
	if (step->changes)
		pthread_cond_broadcast(&state->changed);

	if (status->files_done == status->files_total || clock_now() < state->progress_shown + 0.1)
		return;
	state->progress_shown = clock_now();
	snprintf(line, sizeof line, "scanning: %.0f%% of %s, %" PRIu64 " of %" PRIu64 " files",
		 100 * (double)status->bytes_done / (double)(status->bytes_total + 1),
		 text_of_size(status->bytes_total).text, status->files_done, status->files_total);
	log_progress(line);
}

void scan_state_advance(struct scan_state *state, const struct scan_status *step)
{
	add_step(state, step);
	if (step->files_left)
		tell_replicas(state, true);
}

void scan_state_expect_first(struct scan_state *state, uint64_t startup_wait)
{
	LOCK_SCOPE(&state->lock);

	state->status.scanning = state->status.first_scan_pending = true;
	state->waiting_ends = clock_now() + (double)startup_wait;
}

void scan_state_begin(struct scan_state *state)
{
	LOCK_SCOPE(&state->lock);
	struct scan_status last = state->status;

	state->status = (struct scan_status){ true, last.first_scan_pending, last.is_held_up,
					      last.scans_completed, last.changes };
}

void scan_state_tell_replicas(struct scan_state *state)
{
	tell_replicas(state, scan_state_status(state).files_left);
}

void scan_state_finish(struct scan_state *state, bool was_retry)
{
	LOCK_SCOPE(&state->lock);

	if (state->stopping)
		return;
	state->status.scanning = false;
	state->status.first_scan_pending = false;
	state->status.is_held_up = state->status.files_left > 0;
	state->status.scans_completed += !was_retry;
	state->status.changes++;
	pthread_cond_broadcast(&state->changed);
}

void scan_state_stop(struct scan_state *state)
{
	LOCK_SCOPE(&state->lock);

	state->stopping = true;
	pthread_cond_broadcast(&state->changed);
}
