#include "server/scan/scanner.h"

#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/cpu.h"
#include "base/log.h"
#include "base/text.h"
#include "server/scan/groom.h"
#include "server/scan/round.h"
#include "server/scan/scan_metrics.h"

/* How often the thread looks at the index's file while it has no chore. */
#define WATCH_SECONDS 1.0

struct scanner {
	struct server *server;
	struct path upload_dir; /* resolved; or empty */
	struct claims claims;
	void *complaints; /* a tree of paths; the scanner's thread alone uses it */

	pthread_mutex_t lock; /* guards all below */
	pthread_cond_t changed;
	bool stopping;
	double due[CHORE_COUNT];
	double waiting_ends; /* for misses during the first scan */
	double progress_shown;
	struct scan_status status;
};

static bool has_paths(const struct options *options)
{
	return !options->passive && (options->paths.count || options->upload_dir);
}

/* The caller holds the lock, or is the only thread. */
static void expect_first_scan(struct scanner *scanner)
{
	const struct options *options = scanner->server->options;

	scanner->status.scanning = scanner->status.first_scan_pending = has_paths(options);
	scanner->waiting_ends = clock_now() + (double)options->startup_wait;
	scanner->due[CHORE_SCAN] = scanner->due[CHORE_GROOM] = options->passive ? INFINITY : 0;
}

bool scanner_new(struct server *server, struct scanner **out, struct error *err)
{
	AUTO_FREE struct scanner *scanner = malloc(sizeof *scanner);
	const char *upload_dir = server->options->upload_dir;

	if (!scanner)
		return fail_no_memory(err);
	*scanner = (struct scanner){
		.server = server,
		/* One fewer than LANE_FILES has workers, so that extractions always get one. */
		.claims = claims_with_limit(MAX(cpu_count(), 2)),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	if (upload_dir && !realpath(upload_dir, scanner->upload_dir.text))
		return fail_errno(err, "--upload-dir %s", upload_dir);
	expect_first_scan(scanner);
	scan_metrics_declare(server);
	*out = TAKE(scanner);
	return true;
}

void scanner_free(struct scanner *scanner)
{
	if (scanner)
		tdestroy(scanner->complaints, free);
	free(scanner);
}

static void watch_index(struct scanner *scanner)
{
	struct server *server = scanner->server;
	bool replaced = false;
	struct error err;

	if (server->options->passive) {
		if (!index_follow_replacement(server->index, &replaced, &err))
			log_line(LOG_ERROR, "%s", err.message);
		else if (replaced)
			log_line(LOG_INFO, "now serving the new %s", index_path(server->index));
	} else if (index_is_damaged(server->index)) {
		pthread_mutex_lock(&scanner->lock);
		expect_first_scan(scanner);
		pthread_mutex_unlock(&scanner->lock);
		if (!index_recover(server->index, &err))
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
		if (!scanner->stopping)
			clock_wait(&scanner->changed, &scanner->lock,
				   fmin(scanner->due[chore], now + WATCH_SECONDS));
		return CHORE_COUNT;
	}
	scanner->due[chore] = INFINITY;
	if (chore == CHORE_SCAN) {
		struct scan_status *status = &scanner->status;

		status->scanning = true;
		status->files_left = 0;
		status->files_total = status->files_done = status->bytes_total =
			status->bytes_done = status->elves = status->problems = 0;
	}
	return chore;
}

static void finish_chore(struct scanner *scanner, enum chore chore)
{
	const struct options *options = scanner->server->options;
	uint64_t period = chore == CHORE_SCAN ? options->rescan_time : options->groom_time;
	bool was_whole = !index_is_damaged(scanner->server->index);
	LOCK_SCOPE(&scanner->lock);

	if (period)
		scanner->due[chore] = fmin(scanner->due[chore], clock_now() + (double)period);
	if (chore == CHORE_SCAN && was_whole && !scanner->stopping) {
		scanner->status.scanning = false;
		scanner->status.first_scan_pending = scanner->status.files_left > 0;
		scanner->status.scans_completed++;
		scanner->status.changes++;
		pthread_cond_broadcast(&scanner->changed);
	}
}

static void keep_index(void *context)
{
	static const char *const roles[] = { [CHORE_SCAN] = "traverse", [CHORE_GROOM] = "groom" };
	struct scanner *scanner = context;
	struct server *server = scanner->server;

	store_load(server->store);
	if (server->options->max_groom)
		groom_and_compact(server);
	for (; !scanner_is_stopping(scanner); watch_index(scanner)) {
		enum chore chore = next_chore(scanner);

		if (chore == CHORE_COUNT)
			continue;
		metrics_set(&server->metrics, 1, "thread_busy{role=\"%s\"}", roles[chore]);
		if (chore == CHORE_SCAN)
			round_run(server);
		else
			groom_all(server);
		index_checkpoint(server->index);
		finish_chore(scanner, chore);
		metrics_set(&server->metrics, 0, "thread_busy{role=\"%s\"}", roles[chore]);
		metrics_add(&server->metrics, 1, "thread_work_total{role=\"%s\"}", roles[chore]);
	}
}

bool scanner_start(struct scanner *scanner, struct error *err)
{
	return tasks_start(&scanner->server->tasks, keep_index, scanner, err);
}

void scanner_stop(struct scanner *scanner)
{
	if (!scanner)
		return;

	LOCK_SCOPE(&scanner->lock);
	scanner->stopping = true;
	pthread_cond_broadcast(&scanner->changed);
}

bool scanner_is_stopping(struct scanner *scanner)
{
	LOCK_SCOPE(&scanner->lock);

	return scanner->stopping;
}

void scanner_request(struct scanner *scanner, enum chore chore)
{
	LOCK_SCOPE(&scanner->lock);

	if (!scanner->server->options->passive)
		scanner->due[chore] = 0;
	pthread_cond_broadcast(&scanner->changed);
}

struct scan_status scanner_status(struct scanner *scanner)
{
	LOCK_SCOPE(&scanner->lock);

	return scanner->status;
}

bool scanner_await_change(struct scanner *scanner, uint64_t seen, bool may_block, struct error *err)
{
	LOCK_SCOPE(&scanner->lock);

	while (scanner->status.changes == seen) {
		if (scanner->stopping || clock_now() >= scanner->waiting_ends)
			return fail(err, ERR_BUSY,
				    "not found so far, but not all files have been scanned yet");
		if (!may_block)
			return fail(err, ERR_WOULD_BLOCK, "the first scan is under way");
		clock_wait(&scanner->changed, &scanner->lock, scanner->waiting_ends);
	}
	return true;
}

void scanner_advance(struct scanner *scanner, const struct scan_status *step)
{
	LOCK_SCOPE(&scanner->lock);
	struct scan_status *status = &scanner->status;
	char line[128];

	status->files_total += step->files_total;
	status->files_done += step->files_done;
	status->bytes_total += step->bytes_total;
	status->bytes_done += step->bytes_done;
	status->files_left += step->files_left;
	status->elves += step->elves;
	status->problems += step->problems;
	status->changes += step->changes;
	if (step->changes)
		pthread_cond_broadcast(&scanner->changed);

	if (status->files_done == status->files_total ||
	    clock_now() < scanner->progress_shown + 0.1)
		return;
	scanner->progress_shown = clock_now();
	snprintf(line, sizeof line, "scanning: %.0f%% of %s, %" PRIu64 " of %" PRIu64 " files",
		 100 * (double)status->bytes_done / (double)(status->bytes_total + 1),
		 text_of_size(status->bytes_total).text, status->files_done, status->files_total);
	log_progress(line);
}

struct claims *scanner_claims(struct scanner *scanner)
{
	return &scanner->claims;
}

bool scanner_is_upload(const struct scanner *scanner, const char *path)
{
	const char *folder = scanner->upload_dir.text;

	return *folder && text_starts_with(path, folder) && path[strlen(folder)] == '/';
}

static int compare_paths(const void *left, const void *right)
{
	return strcmp(left, right);
}

bool scanner_first_complaint(struct scanner *scanner, const char *path)
{
	if (tfind(path, &scanner->complaints, compare_paths))
		return false;

	char *copy = strdup(path);
	if (copy && !tsearch(copy, &scanner->complaints, compare_paths))
		free(copy);
	return true;
}
