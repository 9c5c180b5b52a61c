#include "server/scan/round.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "indexer/folders.h"
#include "server/scan/groom.h"
#include "server/scan/intake.h"
#include "server/scan/scanner.h"

/*
 * A package this large may hold several xz blocks, so it gets every core. Such packages take turns,
 * which bounds the memory; smaller ones get a core each, beside them.
 */
enum {
	WIDE_PACKAGE_SIZE = 16 << 20
};

struct pending_file {
	char *path; /* owned */
	struct stamp stamp;
};

struct round {
	struct folder_visitor visitor;
	struct server *server;
	struct buffer unchanged; /* of int64_t package ids */
	struct buffer pending;   /* of struct pending_file; largest first, once sorted */
	size_t wide_count;

	pthread_mutex_t lock; /* guards all below */
	size_t next_wide, next_narrow;
	uint64_t scanned, bytes, elves, problems;
};

static void round_fini(struct round *round)
{
	for (size_t i = 0; i < BUFFER_COUNT(&round->pending, struct pending_file); i++)
		free(BUFFER_ITEMS(&round->pending, struct pending_file)[i].path);
	buffer_fini(&round->pending);
	buffer_fini(&round->unchanged);
}

static bool consider_file(struct folder_visitor *self, const char *path, struct stamp stamp)
{
	struct round *round = (struct round *)self;
	struct package package = intake_describe(round->server, path, stamp);
	struct error err;

	if (!index_find_current(round->server->index, &package, &package.id, &err)) {
		log_line(LOG_ERROR, "%s", err.message);
		return false;
	}
	if (package.id) {
		buffer_append(&round->unchanged, &package.id, sizeof package.id);
	} else {
		AUTO_FREE char *copy = strdup(path);
		struct pending_file *file =
			copy ? buffer_extend(&round->pending, sizeof *file) : NULL;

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
	struct pending_file *files = BUFFER_ITEMS(&round->pending, struct pending_file);
	size_t count = BUFFER_COUNT(&round->pending, struct pending_file);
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
		round->wide_count += files[i].stamp.size >= WIDE_PACKAGE_SIZE;
	}
	buffer_truncate(&round->pending, work.files_total * sizeof *files);
	round->next_narrow = round->wide_count;
	scanner_advance(round->server->scanner, &work);
	metrics_set(&round->server->metrics, (double)work.files_total,
		    "thread_work_pending{role=\"scan\"}");
}

static const struct pending_file *next_file(struct round *round, bool takes_wide)
{
	LOCK_SCOPE(&round->lock);
	const struct pending_file *files = BUFFER_ITEMS(&round->pending, struct pending_file);

	if (takes_wide && round->next_wide < round->wide_count)
		return &files[round->next_wide++];
	return round->next_narrow < BUFFER_COUNT(&round->pending, struct pending_file)
		       ? &files[round->next_narrow++]
		       : NULL;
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

static void take_in(struct round *round, const struct pending_file *file)
{
	struct server *server = round->server;
	struct tracked_intake tracked = {
		.intake = {
			.package = intake_describe(server, file->path, file->stamp),
			.lane = LANE_SCAN,
			.threads = file->stamp.size >= WIDE_PACKAGE_SIZE ? (unsigned)server->options->concurrency : 1,
			.progress = report_progress,
		},
		.scanner = server->scanner,
	};
	struct error err;

	metrics_add(&server->metrics, 1, "thread_busy{role=\"scan\"}");
	metrics_add(&server->metrics, -1, "thread_work_pending{role=\"scan\"}");

	bool recorded = intake_run(server, &tracked.intake, &err);
	if (!recorded)
		log_line(err.kind == ERR_IO ? LOG_ERROR : LOG_DEBUG,
			 "%s is left for the next scan: %s", file->path, err.message);
	report_progress(&tracked.intake, 1);
	scanner_advance(
		server->scanner,
		&(struct scan_status){ .files_done = 1, .changes = tracked.intake.elf_count > 0 });
	metrics_add(&server->metrics, 1, "thread_work_total{role=\"scan\"}");
	metrics_add(&server->metrics, -1, "thread_busy{role=\"scan\"}");

	LOCK_SCOPE(&round->lock);
	round->scanned += recorded;
	round->bytes += recorded ? file->stamp.size : 0;
	round->elves += tracked.intake.elf_count;
	round->problems += tracked.intake.problem_count;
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

static void take_in_all(struct round *round)
{
	size_t helpers = MIN(round->server->options->concurrency - 1,
			     BUFFER_COUNT(&round->pending, struct pending_file));
	struct tasks tasks = TASKS_INIT;
	struct error err;

	for (size_t i = 0; i < helpers && tasks_start(&tasks, take_in_narrow_files, round, &err);
	     i++)
		continue;
	take_in_files(round, true);
	tasks_wait(&tasks);
}

void round_run(struct server *server)
{
	SCOPED(round_fini)
	struct round round = {
		.visitor = { consider_file, complain },
		.server = server,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	const struct options *options = server->options;
	double start = clock_now();

	for (size_t i = 0; i < BUFFER_COUNT(&options->paths, const char *); i++)
		folders_search(BUFFER_ITEMS(&options->paths, const char *)[i], &options->rules,
			       server->store_dir.text, &round.visitor);
	order_pending(&round);
	take_in_all(&round);

	uint64_t gone = groom_unseen(server, &round.unchanged);
	bool is_news =
		round.pending.size || gone || scanner_status(server->scanner).first_scan_pending;
	log_progress("");
	if (!scanner_is_stopping(server->scanner))
		log_line(is_news ? LOG_INFO : LOG_REQUEST,
			 "scan done in %.1f s: %" PRIu64 " read (%s), %zu unchanged, %" PRIu64
			 " gone; ELF files: %" PRIu64 ", problems: %" PRIu64,
			 clock_now() - start, round.scanned, text_of_size(round.bytes).text,
			 BUFFER_COUNT(&round.unchanged, int64_t), gone, round.elves,
			 round.problems);
}
