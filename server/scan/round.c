#include "server/scan/round.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "indexer/folders.h"
#include "indexer/index/roster.h"
#include "server/scan/groom.h"
#include "server/scan/intake.h"
#include "server/scan/listed.h"
#include "server/scan/scanner.h"

struct pending_file {
	char *path; /* owned */
	struct stamp stamp;
};

struct round {
	struct folder_visitor visitor;
	struct server *server;
	struct roster roster;
	uint64_t traversed;
	struct int64_array unchanged;       /* package ids */
	ARRAY(struct pending_file) pending; /* largest first, once sorted */
	/* Wide packages take turns, which bounds the memory; the others get a core each. */
	size_t wide_count;

	pthread_mutex_t lock; /* guards all below */
	size_t next_listed, next_wide, next_narrow;
	uint64_t scanned, bytes;
};

static void round_fini(struct round *round)
{
	ARRAY_FOREACH(each, &round->pending)
		free(each->path);
	roster_fini(&round->roster);
	array_fini(&round->pending);
	array_fini(&round->unchanged);
}

static bool consider_file(struct folder_visitor *self, const char *path, struct stamp stamp)
{
	struct round *round = (struct round *)self;
	struct package package = intake_describe(round->server, path, stamp);
	struct error err;

	package.id = roster_find(&round->roster, &package);
	if (!package.id && !index_find_current(round->server->index, &package, &package.id, &err)) {
		log_line(LOG_ERROR, "%s", err.message);
		return false;
	}
	round->traversed++;
	if (package.id) {
		array_push(&round->unchanged, package.id);
	} else {
		AUTO_FREE char *copy = strdup(path);
		struct pending_file *file = copy ? array_extend(&round->pending, 1) : NULL;

		if (!file)
			return false;
		*file = (struct pending_file){ TAKE(copy), stamp };
	}
	return !scanner_is_stopping(round->server->scanner);
}

static void complain(struct folder_visitor *self, const char *path, const char *reason)
{
	if (scanner_first_complaint(((struct round *)self)->server->scanner, path))
		log_line(LOG_WARNING, "%s: %s", path, reason);
}

static int largest_first(const void *left, const void *right)
{
	const struct pending_file *a = left, *b = right;

	if (a->stamp.size != b->stamp.size)
		return a->stamp.size > b->stamp.size ? -1 : 1;
	return strcmp(a->path, b->path);
}

/* Also drops the files that were found twice, under paths that overlap. */
static void order_pending(struct round *round)
{
	struct pending_file *files = round->pending.items;
	size_t count = round->pending.count;
	struct scan_status work = { 0 };

	if (count)
		qsort(files, count, sizeof *files, largest_first);
	for (size_t i = 0; i < count; i++) {
		if (work.files_total &&
		    text_equal(files[i].path, files[work.files_total - 1].path)) {
			free(files[i].path);
			continue;
		}
		files[work.files_total++] = files[i];
		work.bytes_total += files[i].stamp.size;
		round->wide_count += intake_is_wide(files[i].stamp);
	}
	round->pending.count = work.files_total;
	round->next_narrow = round->wide_count;
	scanner_advance(round->server->scanner, &work);
	metrics_set(&round->server->metrics, (double)work.files_total,
		    "thread_work_pending{role=\"scan\"}");
}

static const struct pending_file *next_file(struct round *round, bool takes_wide)
{
	LOCK_SCOPE(&round->lock);
	const struct pending_file *files = round->pending.items;

	if (takes_wide && round->next_wide < round->wide_count)
		return &files[round->next_wide++];
	return round->next_narrow < round->pending.count ? &files[round->next_narrow++] : NULL;
}

struct tracked_intake {
	struct intake intake;
	struct scanner *scanner;
	uint64_t bytes_reported;
};

static void report_progress(struct intake *self, double share)
{
	struct tracked_intake *tracked = (struct tracked_intake *)self;
	uint64_t bytes =
		MAX(tracked->bytes_reported, (uint64_t)(share * (double)self->package.stamp.size));

	scanner_advance(tracked->scanner,
			&(struct scan_status){ .bytes_done = bytes - tracked->bytes_reported });
	tracked->bytes_reported = bytes;
}

static void count_scanned(struct round *round, const struct pending_file *file)
{
	uint64_t period = round->server->options->scan_checkpoint;

	pthread_mutex_lock(&round->lock);
	round->bytes += file->stamp.size;
	bool checkpoint_is_due = period && (round->scanned + 1) % period == 0;
	round->scanned++;
	pthread_mutex_unlock(&round->lock);

	if (checkpoint_is_due)
		index_checkpoint(round->server->index);
}

static void take_in(struct round *round, const struct pending_file *file)
{
	struct server *server = round->server;
	struct tracked_intake tracked = {
		.intake = {
			.package = intake_describe(server, file->path, file->stamp),
			.lane = LANE_SCAN,
			.threads = intake_threads(server, file->stamp),
			.progress = report_progress,
		},
		.scanner = server->scanner,
	};
	struct error err;

	metrics_add(&server->metrics, 1, "thread_busy{role=\"scan\"}");
	metrics_add(&server->metrics, -1, "thread_work_pending{role=\"scan\"}");

	bool recorded = intake_run_once(server, &tracked.intake, &err);
	if (!recorded)
		log_line(err.kind == ERR_IO || err.kind == ERR_DISK_FULL ? LOG_ERROR : LOG_DEBUG,
			 "%s is left for the next scan: %s", file->path, err.message);
	report_progress(&tracked.intake, 1);
	scanner_advance(
		server->scanner,
		&(struct scan_status){ .files_done = 1,
				       .files_left = !recorded && error_is_transient(&err) });
	metrics_add(&server->metrics, 1, "thread_work_total{role=\"scan\"}");
	metrics_add(&server->metrics, -1, "thread_busy{role=\"scan\"}");

	if (recorded)
		count_scanned(round, file);
}

static void take_in_files(struct round *round, bool takes_wide)
{
	for (const struct pending_file *file;
	     !scanner_is_stopping(round->server->scanner) && (file = next_file(round, takes_wide));)
		take_in(round, file);
}

static void take_in_narrow_files(void *round)
{
	take_in_files(round, false);
}

static void take_in_any_files(void *round)
{
	take_in_files(round, true);
}

static const struct pending_file *next_to_list(struct round *round)
{
	LOCK_SCOPE(&round->lock);

	return round->next_listed < round->pending.count
		       ? &round->pending.items[round->next_listed++]
		       : NULL;
}

static void read_lists(void *context)
{
	struct round *round = context;

	for (const struct pending_file *file;
	     !scanner_is_stopping(round->server->scanner) && (file = next_to_list(round));)
		listed_announce(round->server, file->path, file->stamp);
}

/* Runs `lead` on this thread, and `help` on one more for each further core. */
static void share_out(struct round *round, void (*lead)(void *round), void (*help)(void *round))
{
	size_t helpers = MIN(round->server->options->concurrency - 1, round->pending.count);
	struct tasks tasks = TASKS_INIT;
	struct error err;

	for (size_t i = 0; i < helpers && tasks_start(&tasks, help, round, &err); i++)
		continue;
	lead(round);
	tasks_wait(&tasks);
}

static void find_files(struct round *round)
{
	SCOPED(scan_rules_fini) struct scan_rules everything = { 0 };
	const struct options *options = round->server->options;
	const char *store_dir = round->server->store_dir.text;
	struct error err;

	/* What it lacks is looked up one by one. */
	if (!roster_init(&round->roster, round->server->index, &err))
		log_line(LOG_ERROR, "%s", err.message);
	ARRAY_FOREACH(each, &options->paths)
		folders_search(*each, &options->rules, store_dir, &round->visitor);
	/* What was accepted as an upload is kept, whatever the flags select elsewhere. */
	if (options->upload_dir && scan_rules_default_to_all(&everything, &err))
		folders_search(options->upload_dir, &everything, store_dir, &round->visitor);
}

/* Those that are left are of packages that changed, or of a run that was cut short. */
static void forget_lists(struct server *server)
{
	struct error err;

	if (!index_forget_announced(server->index, true, &err))
		log_line(LOG_ERROR, "%s", err.message);
}

void round_run(struct server *server)
{
	SCOPED(round_fini)
	struct round round = {
		.visitor = { consider_file, complain },
		.server = server,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	double start = clock_now();

	find_files(&round);
	metrics_add(&server->metrics, (double)round.traversed, "traversed_total{type=\"file\"}");
	order_pending(&round);
	share_out(&round, read_lists, read_lists);
	share_out(&round, take_in_any_files, take_in_narrow_files);
	forget_lists(server);

	uint64_t gone = groom_unseen(server, &round.unchanged);
	struct scan_status status = scanner_status(server->scanner);
	bool is_news = round.pending.count || gone || status.first_scan_pending;
	log_progress("");
	if (!scanner_is_stopping(server->scanner))
		log_line(is_news ? LOG_INFO : LOG_DETAIL,
			 "scan done in %.1f s: %" PRIu64 " read (%s), %zu unchanged, %" PRIu64
			 " gone; ELF files: %" PRIu64 ", problems: %" PRIu64,
			 clock_now() - start, round.scanned, text_of_size(round.bytes).text,
			 round.unchanged.count, gone, status.elves, status.problems);
}
