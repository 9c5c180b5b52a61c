#include "service/scan/scanner.h"

#include <math.h>
#include <sys/param.h>

#include "base/back_off.h"
#include "base/clock.h"
#include "base/log.h"
#include "indexer/index/problems.h"
#include "service/scan/groom.h"
#include "service/scan/scan_metrics.h"
#include "service/scan/scan_pass.h"

/* How often the index's files are looked at. */
#define WATCH_SECONDS 1.0

static void expect_first_scan(struct scanner *scanner)
{
	const struct scan_config *config = scanner->context.config;
	LOCK_SCOPE(&scanner->lock);

	if (!config->passive &&
	    (config->paths.count || config->upload_dir || scanner->context.list_repositories ||
	     *scanner->context.origins->remote->keep_dir.text))
		scan_state_expect_first(&scanner->context.state, config->startup_wait);
	scanner->due[CHORE_SCAN] = scanner->due[CHORE_GROOM] = config->passive ? INFINITY : 0;
	scanner->due[CHORE_RETRY] = INFINITY;
}

bool scanner_init(struct scanner *scanner, const struct scan_context *context, struct error *err)
{
	const char *upload_dir = context->config->upload_dir;

	*scanner =
		(struct scanner){ *context, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER };
	scan_state_init(&scanner->context.state, context->index, context->config->passive);
	/* One fewer than LANE_FILES has workers, so that extractions always get one. */
	scanner->context.locks =
		(struct path_locks){ MAX(cpu_count(), 2), PTHREAD_MUTEX_INITIALIZER };
	if (upload_dir && !file_make_dirs(upload_dir, err))
		return false;
	if (upload_dir && !realpath(upload_dir, scanner->context.upload_dir.text))
		return fail_errno(err, "--upload-dir %s", upload_dir);
	if (!context->config->passive && !index_revoke_shortages(context->index, err))
		log_line(LOG_ERROR, "%s", err->message);
	expect_first_scan(scanner);
	scan_metrics_declare(context);
	return true;
}

void scanner_fini(struct scanner *scanner)
{
	key_map_fini(&scanner->context.unreadable);
	absences_fini(&scanner->context.absences);
}

static bool reopen_index(struct scanner *scanner, struct error *err)
{
	struct scan_context *scan = &scanner->context;
	bool replaced;

	if (scan->config->passive) {
		if (!index_follow_replacement(scan->index, &replaced, err))
			return false;
		if (replaced)
			log_line(LOG_INFO, "now serving the new %s", index_path(scan->index));
		return true;
	}
	if (index_is_sound(scan->index))
		return true;
	/* First, so that nothing that the new index lacks is a miss. */
	expect_first_scan(scanner);
	scan->origins->remote->expects_listing = scan->list_repositories != NULL;
	return index_recover(scan->index, err);
}

/* Returns whether chores can be done. A fault that lasts is logged once. */
static bool mend_index(struct scanner *scanner)
{
	uint64_t logged = scanner->logged_error;
	struct error err;
	bool done = reopen_index(scanner, &err);

	scanner->logged_error = done ? 0 : hash_text(0, err.message);
	if (!done && scanner->logged_error != logged)
		log_line(LOG_ERROR, "index %s: %s", index_path(scanner->context.index),
			 err.message);
	return done;
}

/* False once we are stopping. */
static bool rest(const struct scan_context *scan)
{
	return pool_sleep(scan->workers->lanes[LANE_SCAN], WATCH_SECONDS);
}

/* On a thread of its own, as a scan may take hours. */
static void watch_index(void *context)
{
	struct scan_context *scan = context;

	while (rest(scan))
		index_watch(scan->index);
}

static int is_stopping(void *state)
{
	return scan_state_is_stopping(state);
}

/* Returns the chore that is due, after marking it as begun, or CHORE_COUNT after a short wait. */
static enum chore next_chore(struct scanner *scanner)
{
	LOCK_SCOPE(&scanner->lock);
	enum chore chore = CHORE_SCAN;
	double now = clock_now();

	for (enum chore other = CHORE_GROOM; other < CHORE_COUNT; other++)
		if (scanner->due[other] < scanner->due[chore])
			chore = other;
	if (scanner->due[chore] > now) {
		if (!scan_state_is_stopping(&scanner->context.state))
			clock_wait(&scanner->due_changed, &scanner->lock,
				   fmin(scanner->due[chore], now + WATCH_SECONDS));
		/* Only after a wait, or a file that keeps changing would leave no pause. */
		if (!scanner->context.config->passive &&
		    changed_origins_want_scan(scanner->context.origins->changes))
			scanner->due[CHORE_RETRY] = 0;
		return CHORE_COUNT;
	}
	scanner->due[chore] = INFINITY;
	return chore;
}

static void scan_all(struct scan_context *scan)
{
	struct tasks listing = TASKS_INIT;
	struct error err;

	if (scan->list_repositories &&
	    !tasks_start(&listing, scan->list_repositories, scan->lister, &err))
		scan->list_repositories(scan->lister);
	scan_pass_run(scan);
	tasks_wait(&listing);
}

static void finish_scan(struct scanner *scanner, enum chore chore)
{
	struct scan_state *state = &scanner->context.state;
	bool is_unfinished = scan_state_status(state).files_left;

	if (!index_is_sound(scanner->context.index))
		return;
	scan_state_tell_replicas(state);

	LOCK_SCOPE(&scanner->lock);
	scanner->unfinished_scans = is_unfinished ? scanner->unfinished_scans + 1 : 0;
	scanner->due[CHORE_RETRY] =
		is_unfinished ? clock_now() + back_off_seconds(scanner->unfinished_scans)
			      : INFINITY;
	scan_state_finish(state, chore == CHORE_RETRY);
}

static bool take_groom_order(struct scanner *scanner)
{
	LOCK_SCOPE(&scanner->lock);
	bool is_ordered = scanner->groom_is_ordered;

	scanner->groom_is_ordered = false;
	return is_ordered;
}

/* A file that has changed or gone may be elsewhere now, which only a scan can tell. */
static void groom(struct scanner *scanner)
{
	SCOPED(departures_fini) struct departures departures = { 0 };
	struct scan_context *scan = &scanner->context;

	scan->absences.is_overruled = take_groom_order(scanner);
	groom_find(scan, NULL, &departures);
	if (departures.rows.count) {
		scan_pass_run(scan);
		finish_scan(scanner, CHORE_RETRY);
	}
	scan->absences.is_overruled = false;
}

/* It comes before the first scan, so nothing that it forgets is a miss. */
static void groom_and_compact(struct scan_context *scan)
{
	SCOPED(departures_fini) struct departures departures = { 0 };
	struct error err;

	groom_find(scan, NULL, &departures);
	groom_forget(scan, &departures);
	if (index_compact(scan->index, &err))
		log_line(LOG_INFO, "compacted the index");
	else
		log_line(LOG_ERROR, "cannot compact the index: %s", err.message);
}

static void do_chore(struct scanner *scanner, enum chore chore)
{
	struct scan_context *scan = &scanner->context;
	const uint64_t periods[CHORE_COUNT] = {
		[CHORE_SCAN] = scan->config->rescan_time, [CHORE_GROOM] = scan->config->groom_time
	};
	uint64_t period = periods[chore];

	if (chore == CHORE_GROOM || index_is_suspect(scan->index))
		index_verify(scan->index, is_stopping, &scan->state);
	if (!index_is_sound(scan->index))
		return;
	if (chore == CHORE_SCAN)
		scan_all(scan);
	else if (chore == CHORE_RETRY)
		scan_pass_run(scan);
	else
		groom(scanner);
	index_checkpoint(scan->index);
	if (chore != CHORE_GROOM)
		finish_scan(scanner, chore);

	LOCK_SCOPE(&scanner->lock);
	if (period)
		scanner->due[chore] = fmin(scanner->due[chore], clock_now() + (double)period);
}

void scanner_run(void *self)
{
	static const char *const roles[] = {
		[CHORE_SCAN] = "traverse", [CHORE_GROOM] = "groom", [CHORE_RETRY] = "traverse"
	};
	struct scanner *scanner = self;
	struct scan_context *scan = &scanner->context;
	struct tasks watching = TASKS_INIT;
	struct error err;

	if (!scan->config->passive && !tasks_start(&watching, watch_index, scan, &err))
		log_line(LOG_ERROR, "cannot watch the index: %s", err.message);
	store_load(scan->store);
	if (scan->config->max_groom)
		groom_and_compact(scan);
	while (!scan_state_is_stopping(&scan->state)) {
		if (!mend_index(scanner)) {
			rest(scan);
			continue;
		}

		enum chore chore = next_chore(scanner);
		if (chore == CHORE_COUNT)
			continue;
		metrics_set(scan->metrics, 1, "thread_busy{role=\"%s\"}", roles[chore]);
		do_chore(scanner, chore);
		metrics_set(scan->metrics, 0, "thread_busy{role=\"%s\"}", roles[chore]);
		metrics_add(scan->metrics, 1, "thread_work_total{role=\"%s\"}", roles[chore]);
	}
	tasks_wait(&watching);
}

void scanner_stop(struct scanner *scanner)
{
	LOCK_SCOPE(&scanner->lock);

	scan_state_stop(&scanner->context.state);
	if (scanner->context.origins)
		changed_origins_stop(scanner->context.origins->changes);
	pthread_cond_broadcast(&scanner->due_changed);
}

void scanner_request(struct scanner *scanner, enum chore chore)
{
	LOCK_SCOPE(&scanner->lock);

	if (!scanner->context.config->passive)
		scanner->due[chore] = 0;
	scanner->groom_is_ordered |= chore == CHORE_GROOM;
	pthread_cond_broadcast(&scanner->due_changed);
}
