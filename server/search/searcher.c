/*
 * One thread watches the index. While no scan is running, it surveys what there is to search and
 * works through the shelves that lack files, the last release first.
 */
#include "server/search/searcher.h"

#include <inttypes.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/log.h"
#include "server/scan/scanner.h"
#include "server/search/draft.h"
#include "server/search/library.h"
#include "server/workers/pool.h"

enum {
	WATCH_MILLISECONDS = 1000,
	PUBLISH_SECONDS = 10, /* between the editions of a shelf that takes long */
	RETRY_SECONDS = 30,
	SAVE_SECONDS = 300, /* between looks at whether the store still has every edition */
	HITS_MAX = 1000000,
};

struct searcher {
	struct server *server;
	int wake_fd;
	struct library library;
	_Atomic uint64_t surveyed; /* the index's revision; 0 before the first survey */
	_Atomic uint64_t pending;

	/* For the thread alone. */
	uint64_t scans_at_save;
	double next_save;
};

bool searcher_new(struct server *server, struct searcher **out, struct error *err)
{
	*out = malloc(sizeof **out);
	if (!*out)
		return fail_no_memory(err);
	**out = (struct searcher){ .server = server,
				   .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
				   .library = LIBRARY_INIT };
	return (*out)->wake_fd >= 0 || fail_errno(err, "cannot create the searcher");
}

void searcher_free(struct searcher *searcher)
{
	if (!searcher)
		return;
	library_fini(&searcher->library);
	fd_close(&searcher->wake_fd);
	free(searcher);
}

static void rest(struct searcher *searcher)
{
	struct pollfd events[] = {
		{ .fd = searcher->wake_fd, .events = POLLIN },
		{ .fd = pool_stop_fd(searcher->server->pools[LANE_BACKGROUND]), .events = POLLIN },
	};
	eventfd_t ignored;

	poll(events, COUNT_OF(events), WATCH_MILLISECONDS);
	eventfd_read(searcher->wake_fd, &ignored);
}

static bool is_surveyed(struct searcher *searcher)
{
	uint64_t revision;
	struct error ignored;

	return index_revision(searcher->server->index, &revision, &ignored) &&
	       revision == searcher->surveyed;
}

static bool survey(struct searcher *searcher, struct error *err)
{
	uint64_t revision;

	if (!index_revision(searcher->server->index, &revision, err) ||
	    !library_survey(&searcher->library, searcher->server, err))
		return false;
	searcher->pending = library_pending(&searcher->library);
	searcher->surveyed = revision;
	return true;
}

static bool publish(struct searcher *searcher, struct shelf *shelf, const struct draft *draft,
		    struct error *err)
{
	SCOPED(edition_fini) struct edition edition = { 0 };
	struct store *store = searcher->server->store;

	if (!draft_finish(draft, &edition, err))
		return false;
	if (shelf->edition.key.content.size)
		store_remove(store, &shelf->edition.key, ENCODING_PLAIN);
	if (edition.key.content.size)
		edition_move_to_disk(&edition, searcher->server);
	library_publish(&searcher->library, shelf, &draft->plan, &edition);
	searcher->pending = library_pending(&searcher->library);
	return true;
}

/* Waits for any scan to end. False if it changed the index, so that the plans are out of date. */
static bool let_scans_pass(struct searcher *searcher)
{
	struct scanner *scanner = searcher->server->scanner;
	bool waited = false;

	for (; scanner_status(scanner).scanning && !scanner_is_stopping(scanner); waited = true)
		rest(searcher);
	return !waited || is_surveyed(searcher);
}

static bool fill_shelf(struct searcher *searcher, struct shelf *shelf, struct error *err)
{
	SCOPED(draft_fini) struct draft draft;
	double published = clock_now();
	struct error delay = { 0 };

	if (!draft_init(&draft, searcher->server, shelf, err))
		return false;

	const struct dwarf_file *files = draft.to_read.items;
	size_t count = draft.to_read.count;
	for (size_t i = 0; i < count && let_scans_pass(searcher); i++) {
		/* One package that cannot be read just now need not hold up the others. */
		if (!draft_add(&draft, &files[i], err)) {
			if (!error_is_transient(err) ||
			    scanner_is_stopping(searcher->server->scanner))
				return false;
			delay = *err;
		}
		if (i + 1 == count ||
		    (clock_now() < published + PUBLISH_SECONDS &&
		     !build_id_equal(&files[i].build_id, &shelf->kernel.build_id)))
			continue;
		if (!publish(searcher, shelf, &draft, err))
			return false;
		published = clock_now();
	}
	return publish(searcher, shelf, &draft, err) &&
	       (!delay.kind || fail(err, delay.kind, "%s", delay.message));
}

static struct shelf *next_shelf(struct library *library)
{
	size_t count = library->shelves.count;

	/* The last shelf, which is no kernel's, is also done last. */
	for (size_t i = 0; i < count; i++) {
		struct shelf *shelf = &library->shelves.items[i + 1 < count ? count - 2 - i : i];

		if (shelf->pending && shelf->next_attempt <= clock_now())
			return shelf;
	}
	return NULL;
}

/* The store may have been emptied, or may have had no room. */
static void save_editions(struct searcher *searcher, uint64_t scans)
{
	if (scans == searcher->scans_at_save && clock_now() < searcher->next_save)
		return;
	searcher->scans_at_save = scans;
	searcher->next_save = clock_now() + SAVE_SECONDS;
	ARRAY_FOREACH(each, &searcher->library.shelves)
		edition_save(&each->edition, searcher->server);
}

/* Returns whether there may be more to do at once. */
static bool take_step(struct searcher *searcher)
{
	struct scanner *scanner = searcher->server->scanner;
	struct scan_status scan = scanner_status(scanner);
	struct error err;

	/*
	 * The first survey does not wait, so that what an earlier run stored is searched at once.
	 */
	if (scan.scanning && searcher->surveyed)
		return false;
	if (!is_surveyed(searcher)) {
		if (survey(searcher, &err))
			return true;
		log_line(LOG_DEBUG, "cannot list the files to search: %s", err.message);
		return false;
	}

	struct shelf *shelf = next_shelf(&searcher->library);
	if (!shelf) {
		save_editions(searcher, scan.scans_completed);
		return false;
	}

	const struct kernel *kernel = &shelf->kernel;
	char name[sizeof *kernel] = "other files";
	double start = clock_now();

	if (*kernel->release)
		snprintf(name, sizeof name, "%s (%s)", kernel->release, kernel->arch.text);
	if (!fill_shelf(searcher, shelf, &err)) {
		shelf->next_attempt = clock_now() + RETRY_SECONDS;
		if (!scanner_is_stopping(scanner))
			log_line(LOG_WARNING, "the search index of %s must wait: %s", name,
				 err.message);
	} else if (!shelf->pending) {
		log_line(LOG_DETAIL,
			 "search index of %s: %" PRIu64 " files, %" PRIu32 " names, %.1f s", name,
			 shelf->plan.file_count, shelf->edition.index.counts.entry_count,
			 clock_now() - start);
	}
	return true;
}

static void keep_library(void *context)
{
	struct searcher *searcher = context;

	while (!scanner_is_stopping(searcher->server->scanner))
		if (!take_step(searcher))
			rest(searcher);
}

bool searcher_start(struct searcher *searcher, struct error *err)
{
	return tasks_start(&searcher->server->tasks, keep_library, searcher, err);
}

/* Someone is waiting, so the thread should not sleep through the end of a scan. */
static bool check_surveyed(struct searcher *searcher)
{
	bool surveyed = is_surveyed(searcher);

	if (!surveyed || searcher->pending)
		eventfd_write(searcher->wake_fd, 1);
	return surveyed;
}

uint64_t searcher_backlog(struct searcher *searcher)
{
	uint64_t surveys = !check_surveyed(searcher);

	return surveys + searcher->pending;
}

bool searcher_find(struct searcher *searcher, const struct kernel *scope, const char *text,
		   uint32_t kinds, struct page *page, struct error *err)
{
	struct scan_status scan = scanner_status(searcher->server->scanner);
	bool files_to_come =
		scan.first_scan_pending || (scan.scanning && scan.files_done < scan.files_total);
	struct name_search search = { text, kinds, .wanted = page->first + page->room + 1 };

	if (page->first > HITS_MAX)
		return fail(err, ERR_BAD_REQUEST, "cursor: a search gives no more than %d hits",
			    HITS_MAX);

	bool done = library_find(&searcher->library, check_surveyed(searcher) && !files_to_come,
				 scope, &search, page, err);
	array_fini(&search.hits);
	return done;
}
