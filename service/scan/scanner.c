#include "service/scan/scanner.h"

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/log.h"
#include "service/scan/groom.h"
#include "service/scan/scan_metrics.h"
#include "service/scan/scan_pass.h"

/* How often the thread looks at the index's file while it has no chore. */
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
}

bool scanner_init(struct scanner *scanner, const struct scan_context *context, struct error *err)
{
	const char *upload_dir = context->config->upload_dir;

	*scanner =
		(struct scanner){ *context, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER };
	scanner->context.state = SCAN_STATE_INIT;
	/* One fewer than LANE_FILES has workers, so that extractions always get one. */
	scanner->context.locks =
		(struct path_locks){ MAX(cpu_count(), 2), PTHREAD_MUTEX_INITIALIZER };
	if (upload_dir && !file_make_dirs(upload_dir, err))
		return false;
	if (upload_dir && !realpath(upload_dir, scanner->context.upload_dir.text))
		return fail_errno(err, "--upload-dir %s", upload_dir);
	expect_first_scan(scanner);
	scan_metrics_declare(context);
	return true;
}

void scanner_fini(struct scanner *scanner)
{
	key_map_fini(&scanner->context.unreadable);
}

static void watch_index(struct scanner *scanner)
{
	struct index *index = scanner->context.index;
	bool replaced = false;
	struct error err;

	if (scanner->context.config->passive) {
		if (!index_follow_replacement(index, &replaced, &err))
			log_line(LOG_ERROR, "%s", err.message);
		else if (replaced)
			log_line(LOG_INFO, "now serving the new %s", index_path(index));
	} else if (index_is_damaged(index)) {
		expect_first_scan(scanner);
		if (!index_recover(index, &err))
			log_line(LOG_ERROR, "cannot rebuild the index: %s", err.message);
	}
}

/* Returns the chore that is due, after marking it as begun, or CHORE_COUNT after a short wait. */
static enum chore next_chore(struct scanner *scanner)
{
	LOCK_SCOPE(&scanner->lock);
	enum chore chore =
		scanner->due[CHORE_SCAN] <= scanner->due[CHORE_GROOM] ? CHORE_SCAN : CHORE_GROOM;
	double now = clock_now();

	if (scanner->due[chore] > now) {
		if (!scan_state_is_stopping(&scanner->context.state))
			clock_wait(&scanner->due_changed, &scanner->lock,
				   fmin(scanner->due[chore], now + WATCH_SECONDS));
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

static void do_chore(struct scanner *scanner, enum chore chore)
{
	struct scan_context *scan = &scanner->context;
	uint64_t period =
		chore == CHORE_SCAN ? scan->config->rescan_time : scan->config->groom_time;

	if (chore == CHORE_SCAN)
		scan_all(scan);
	else
		groom(scan, NULL);
	index_checkpoint(scan->index);
	if (chore == CHORE_SCAN && !index_is_damaged(scan->index))
		scan_state_finish(&scan->state);

	LOCK_SCOPE(&scanner->lock);
	if (period)
		scanner->due[chore] = fmin(scanner->due[chore], clock_now() + (double)period);
}

void scanner_run(void *self)
{
	static const char *const roles[] = { [CHORE_SCAN] = "traverse", [CHORE_GROOM] = "groom" };
	struct scanner *scanner = self;
	struct scan_context *scan = &scanner->context;
	struct error err;

	store_load(scan->store);
	if (scan->config->max_groom) {
		groom(scan, NULL);
		if (index_compact(scan->index, &err))
			log_line(LOG_INFO, "compacted the index");
		else
			log_line(LOG_ERROR, "cannot compact the index: %s", err.message);
	}
	for (; !scan_state_is_stopping(&scan->state); watch_index(scanner)) {
		enum chore chore = next_chore(scanner);

		if (chore == CHORE_COUNT)
			continue;
		metrics_set(scan->metrics, 1, "thread_busy{role=\"%s\"}", roles[chore]);
		do_chore(scanner, chore);
		metrics_set(scan->metrics, 0, "thread_busy{role=\"%s\"}", roles[chore]);
		metrics_add(scan->metrics, 1, "thread_work_total{role=\"%s\"}", roles[chore]);
	}
}

void scanner_stop(struct scanner *scanner)
{
	LOCK_SCOPE(&scanner->lock);

	scan_state_stop(&scanner->context.state);
	pthread_cond_broadcast(&scanner->due_changed);
}

void scanner_request(struct scanner *scanner, enum chore chore)
{
	LOCK_SCOPE(&scanner->lock);

	if (!scanner->context.config->passive)
		scanner->due[chore] = 0;
	pthread_cond_broadcast(&scanner->due_changed);
}
