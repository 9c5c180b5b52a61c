#include "service/scan/scan_pass.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "indexer/index/clean_packages.h"
#include "service/scan/declared_ids.h"
#include "service/scan/folders.h"
#include "service/scan/groom.h"
#include "service/scan/scan_file.h"

struct pending_file {
	char *path; /* owned */
	struct stamp stamp;
};

struct scan_pass {
	struct folder_visitor visitor;
	struct scan_context *scan;
	struct key_map clean; /* see clean_packages.h */
	uint64_t traversed;
	struct key_map unchanged;           /* whose keys are rows of the index */
	ARRAY(struct pending_file) pending; /* largest first, once sorted */
	/* Large packages take turns, which bounds the memory; the others get a core each. */
	size_t large_count;

	_Atomic size_t next_declaring, next_large, next_small;
	_Atomic uint64_t scanned, bytes;
};

static void scan_pass_fini(struct scan_pass *pass)
{
	ARRAY_FOREACH(each, &pass->pending)
		free(each->path);
	key_map_fini(&pass->clean);
	array_fini(&pass->pending);
	key_map_fini(&pass->unchanged);
}

/* For when files may have been passed over. It is false. */
static bool leave_for_later(struct scan_pass *pass, const char *reason)
{
	log_line(LOG_ERROR, "some files are left for the next scan: %s", reason);
	scan_state_advance(&pass->scan->state, &(struct scan_status){ .files_left = 1 });
	return false;
}

static bool consider_file(struct folder_visitor *self, const char *path, struct stamp stamp)
{
	struct scan_pass *pass = (struct scan_pass *)self;
	struct origin origin;
	struct error err;

	/* A kept package is a local one only to an index that does not know it. */
	if (scan_file_is_in_keep_dir(pass->scan, path) && index_is_kept(pass->scan->index, path))
		return true;
	scan_file_describe(pass->scan, path, stamp, &origin);

	int64_t row = clean_packages_find(&pass->clean, &origin);
	if ((!row && !scan_file_find_current(pass->scan, &origin, &row, &err)) ||
	    (row && !key_map_put(&pass->unchanged, (uint64_t)row, 0, &err)))
		return leave_for_later(pass, err.message);
	pass->traversed++;
	if (!row) {
		AUTO_FREE char *copy = strdup(path);
		struct pending_file *file = copy ? array_extend(&pass->pending, 1) : NULL;

		if (!file)
			return leave_for_later(pass, "out of memory");
		*file = (struct pending_file){ TAKE(copy), stamp };
	}
	return !scan_state_is_stopping(&pass->scan->state);
}

static void complain(struct folder_visitor *self, const char *path, const char *reason)
{
	struct key_map *logged = &((struct scan_pass *)self)->scan->unreadable;
	struct error ignored;

	if (!key_map_find(logged, hash_text(0, path)) &&
	    key_map_put(logged, hash_text(0, path), 0, &ignored))
		log_line(LOG_WARNING, "%s: %s", path, reason);
}

static int largest_first(const void *left, const void *right)
{
	const struct pending_file *a = left, *b = right;

	return COMPARE(b->stamp.size, a->stamp.size) ?: strcmp(a->path, b->path);
}

/* Also drops the files that were found twice, under paths that overlap. */
static void sort_pending(struct scan_pass *pass)
{
	struct scan_status work = { 0 };

	array_sort(&pass->pending, largest_first);
	ARRAY_FOREACH(each, &pass->pending) {
		if (work.files_total &&
		    text_equal(each->path, pass->pending.items[work.files_total - 1].path)) {
			free(each->path);
			continue;
		}
		pass->pending.items[work.files_total++] = *each;
		work.bytes_total += each->stamp.size;
		pass->large_count += scan_file_is_large(each->stamp);
	}
	pass->pending.count = work.files_total;
	pass->next_small = pass->large_count;
	scan_state_advance(&pass->scan->state, &work);
	metrics_set(pass->scan->metrics, (double)work.files_total,
		    "thread_work_pending{role=\"scan\"}");
}

/* NULL once *next has reached `end`, we are stopping, or the index must be rebuilt. */
static const struct pending_file *take_next(struct scan_pass *pass, _Atomic size_t *next,
					    size_t end)
{
	size_t at = (*next)++;

	if (at >= end || scan_state_is_stopping(&pass->scan->state) ||
	    !index_is_sound(pass->scan->index))
		return NULL;
	return &pass->pending.items[at];
}

struct tracked_scan {
	struct file_scan file;
	struct scan_state *state;
	uint64_t bytes_reported;
};

static void report_progress(struct file_scan *self, double share)
{
	struct tracked_scan *tracked = (struct tracked_scan *)self;
	uint64_t bytes =
		MAX(tracked->bytes_reported, (uint64_t)(share * (double)self->origin->stamp.size));

	scan_state_advance(tracked->state,
			   &(struct scan_status){ .bytes_done = bytes - tracked->bytes_reported });
	tracked->bytes_reported = bytes;
}

static void scan_one(struct scan_pass *pass, const struct pending_file *file)
{
	struct scan_context *scan = pass->scan;
	struct origin origin;
	struct tracked_scan tracked = { { &origin, LANE_SCAN, report_progress }, &scan->state };
	struct error err;

	scan_file_describe(scan, file->path, file->stamp, &origin);
	metrics_add(scan->metrics, 1, "thread_busy{role=\"scan\"}");
	metrics_add(scan->metrics, -1, "thread_work_pending{role=\"scan\"}");

	bool recorded = scan_file_run_once(scan, &tracked.file, &err);
	if (!recorded)
		log_line(err.kind == ERR_IO || error_is_shortage(&err) ? LOG_ERROR : LOG_DEBUG,
			 "%s is left for the next scan: %s", file->path, err.message);
	report_progress(&tracked.file, 1);
	scan_state_advance(&scan->state, &(struct scan_status){ .files_done = 1 });
	metrics_add(scan->metrics, 1, "thread_work_total{role=\"scan\"}");
	metrics_add(scan->metrics, -1, "thread_busy{role=\"scan\"}");
	if (!recorded)
		return;

	uint64_t scanned = ++pass->scanned, period = scan->config->checkpoint_files;
	pass->bytes += file->stamp.size;
	if (period && scanned % period == 0)
		index_checkpoint(scan->index);
}

static void scan_small_files(void *context)
{
	struct scan_pass *pass = context;

	for (const struct pending_file *file;
	     (file = take_next(pass, &pass->next_small, pass->pending.count));)
		scan_one(pass, file);
}

static void scan_any_files(void *context)
{
	struct scan_pass *pass = context;

	for (const struct pending_file *file;
	     (file = take_next(pass, &pass->next_large, pass->large_count));)
		scan_one(pass, file);
	scan_small_files(pass);
}

static void read_declared_ids(void *context)
{
	struct scan_pass *pass = context;
	struct origin origin;

	for (const struct pending_file *file;
	     (file = take_next(pass, &pass->next_declaring, pass->pending.count));) {
		scan_file_describe(pass->scan, file->path, file->stamp, &origin);
		declared_ids_read(pass->scan, &origin);
	}
}

/* Runs `lead` on this thread, and `help` on one more for each further core. */
static void share_out(struct scan_pass *pass, void (*lead)(void *pass), void (*help)(void *pass))
{
	size_t helpers = MIN(pass->scan->workers->config.concurrency - 1, pass->pending.count);
	struct tasks tasks = TASKS_INIT;
	struct error err;

	for (size_t i = 0; i < helpers && tasks_start(&tasks, help, pass, &err); i++)
		continue;
	lead(pass);
	tasks_wait(&tasks);
}

static void search(struct scan_pass *pass, const char *root, const struct scan_rules *rules)
{
	if (!folders_search(root, rules, store_dir(pass->scan->store), &pass->visitor))
		leave_for_later(pass, "there is not enough memory, or too many files are open");
}

static void find_files(struct scan_pass *pass)
{
	SCOPED(scan_rules_fini) struct scan_rules everything = { 0 };
	const struct scan_config *config = pass->scan->config;
	const char *keep_dir = pass->scan->origins->remote->keep_dir.text;
	struct error err;

	/* What it lacks is looked up one by one. */
	if (!index_list_clean_packages(pass->scan->index, &pass->clean, &err))
		log_line(LOG_ERROR, "%s", err.message);
	ARRAY_FOREACH(each, &config->paths)
		search(pass, *each, &config->rules);
	/* Uploads and kept packages are served, whatever the flags select elsewhere. */
	if (!scan_rules_default_to_all(&everything, &err)) {
		leave_for_later(pass, err.message);
		return;
	}
	if (config->upload_dir)
		search(pass, config->upload_dir, &everything);
	if (*keep_dir)
		search(pass, keep_dir, &everything);
}

void scan_pass_run(struct scan_context *scan)
{
	SCOPED(scan_pass_fini) struct scan_pass pass = { { consider_file, complain }, scan };
	SCOPED(departures_fini) struct departures departures = { 0 };
	double start = clock_now();
	time_t began = time(NULL);
	struct error err;

	scan_state_begin(&scan->state);
	changed_origins_begin_scan(scan->origins->changes);
	find_files(&pass);

	/* Now: a file that moves while others are read has not been seen in its new place. */
	uint64_t gone = groom_find(scan, &pass.unchanged, &departures);
	metrics_add(scan->metrics, (double)pass.traversed, "traversed_total{type=\"file\"}");
	sort_pending(&pass);
	share_out(&pass, read_declared_ids, read_declared_ids);
	share_out(&pass, scan_any_files, scan_small_files);
	/* Those that are left are of packages that changed, or of a run that was cut short. */
	if (!index_forget_declared_ids(scan->index, &err))
		log_line(LOG_ERROR, "%s", err.message);
	ARRAY_FOREACH(each, &pass.pending)
		groom_note_arrival(scan, each->path, each->stamp, &departures);
	gone += groom_forget(scan, &departures);
	absences_end_scan(&scan->absences, began);
	changed_origins_end_scan(scan->origins->changes);

	struct scan_status status = scan_state_status(&scan->state);
	bool is_news = pass.pending.count || gone || status.first_scan_pending;
	log_progress("");
	if (!scan_state_is_stopping(&scan->state) && index_is_sound(scan->index))
		log_line(is_news ? LOG_INFO : LOG_DETAIL,
			 "scan done in %.1f s: %" PRIu64 " read (%s), %zu unchanged, %" PRIu64
			 " gone; ELF files: %" PRIu64 ", problems: %" PRIu64,
			 clock_now() - start, (uint64_t)pass.scanned, text_of_size(pass.bytes).text,
			 pass.unchanged.count, gone, status.elves, status.problems);
}
