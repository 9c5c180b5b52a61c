/*
 * One thread watches the index. While no scan is running, it lists what there is to search and
 * works through the indexes that lack files, the newest release first.
 */
#include "service/search/searcher.h"

#include <inttypes.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/eventfd.h>

#include "base/clock.h"
#include "base/log.h"
#include "service/search/builder.h"
#include "service/search/indexes.h"
#include "service/search/kernel_diff.h"

enum {
	WATCH_MILLISECONDS = 1000,
	PUBLISH_SECONDS = 10, /* between the snapshots of an index that takes long */
	SAVE_SECONDS = 300,   /* between looks at whether the store still has every snapshot */
	HITS_MAX = 1000000,
};

struct searcher {
	const struct search_context *context;
	int wake_fd;
	struct search_indexes indexes;
	_Atomic uint64_t revision; /* of the SQLite index; 0 before the first refresh */
	_Atomic uint64_t pending;

	/* For the thread alone. */
	uint64_t scans_at_save;
	double next_save;
};

bool searcher_new(const struct search_context *context, struct searcher **out, struct error *err)
{
	*out = malloc(sizeof **out);
	if (!*out)
		return fail_no_memory(err);
	**out = (struct searcher){ .context = context,
				   .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
				   .indexes = SEARCH_INDEXES_INIT };
	return (*out)->wake_fd >= 0 || fail_errno(err, "cannot create the searcher");
}

void searcher_free(struct searcher *searcher)
{
	if (!searcher)
		return;
	search_indexes_fini(&searcher->indexes);
	fd_close(&searcher->wake_fd);
	free(searcher);
}

static void rest(struct searcher *searcher)
{
	struct pollfd events[] = {
		{ .fd = searcher->wake_fd, .events = POLLIN },
		{ .fd = pool_stop_fd(searcher->context->deriver.pool), .events = POLLIN },
	};
	eventfd_t ignored;

	poll(events, COUNT_OF(events), WATCH_MILLISECONDS);
	eventfd_read(searcher->wake_fd, &ignored);
}

static bool is_up_to_date(struct searcher *searcher)
{
	uint64_t revision;
	struct error ignored;

	return index_revision(searcher->context->index, &revision, &ignored) &&
	       revision == searcher->revision;
}

static bool refresh(struct searcher *searcher, struct error *err)
{
	uint64_t revision;

	if (!index_revision(searcher->context->index, &revision, err) ||
	    !search_indexes_refresh(&searcher->indexes, searcher->context, err))
		return false;
	searcher->pending = search_indexes_pending(&searcher->indexes);
	searcher->revision = revision;
	return true;
}

static bool publish(struct searcher *searcher, struct search_index *index,
		    const struct search_builder *build, struct error *err)
{
	SCOPED(snapshot_fini) struct search_snapshot snapshot = { 0 };
	struct store *store = searcher->context->store;

	if (!search_builder_finish(build, &snapshot, err))
		return false;
	if (index->snapshot.key.content.size)
		store_remove(store, &index->snapshot.key, ENCODING_PLAIN);
	if (snapshot.key.content.size)
		snapshot_move_to_disk(&snapshot, searcher->context);
	search_indexes_publish(&searcher->indexes, index, &build->plan, &snapshot);
	searcher->pending = search_indexes_pending(&searcher->indexes);
	return true;
}

/* Waits for any scan to end. False if it changed the index, so that the plans are out of date. */
static bool let_scans_pass(struct searcher *searcher)
{
	struct scan_state *state = searcher->context->scan;
	bool waited = false;

	for (; scan_state_status(state).scanning && !scan_state_is_stopping(state); waited = true)
		rest(searcher);
	return !waited || is_up_to_date(searcher);
}

static bool fill_index(struct searcher *searcher, struct search_index *index, struct error *err)
{
	SCOPED(search_builder_fini) struct search_builder build;
	double published = clock_now();
	struct error delay = { 0 };

	if (!search_builder_init(&build, searcher->context, index, err))
		return false;

	for (size_t i = 0; i < build.to_read.count && let_scans_pass(searcher); i++) {
		/* One package that cannot be read just now need not hold up the others. */
		if (!search_builder_add(&build, &build.to_read.items[i], err)) {
			if (!error_is_transient(err) || build.builder.is_spoiled ||
			    scan_state_is_stopping(searcher->context->scan))
				return false;
			delay = *err;
		}
		if (i + 1 == build.to_read.count ||
		    (clock_now() < published + PUBLISH_SECONDS &&
		     !build_id_equal(&build.to_read.items[i].build_id, &index->kernel.build_id)))
			continue;
		if (!publish(searcher, index, &build, err))
			return false;
		published = clock_now();
	}
	return publish(searcher, index, &build, err) && (!delay.kind || fail_with(err, &delay));
}

static struct search_index *next_index(struct search_indexes *indexes)
{
	ARRAY_FOREACH(index, &indexes->list)
		if (index->pending && index->next_attempt <= clock_now())
			return index;
	return NULL;
}

/* The store may have been emptied, or may have had no room. */
static void save_snapshots(struct searcher *searcher, uint64_t scans)
{
	if (scans == searcher->scans_at_save && clock_now() < searcher->next_save)
		return;
	searcher->scans_at_save = scans;
	searcher->next_save = clock_now() + SAVE_SECONDS;
	ARRAY_FOREACH(each, &searcher->indexes.list)
		snapshot_save(&each->snapshot, searcher->context);
}

/* Returns whether there may be more to do at once. */
static bool take_step(struct searcher *searcher)
{
	struct scan_state *state = searcher->context->scan;
	struct scan_status scan = scan_state_status(state);
	struct error err;

	/* The store then finds that its entry is damaged too. */
	if (search_indexes_drop_damaged(&searcher->indexes) && !refresh(searcher, &err))
		searcher->revision = 0;
	/* The first refresh does not wait, so what an earlier run stored is searched at once. */
	if (scan.scanning && searcher->revision)
		return false;
	if (!is_up_to_date(searcher)) {
		if (refresh(searcher, &err))
			return true;
		log_line(LOG_DEBUG, "cannot list the files to search: %s", err.message);
		return false;
	}

	struct search_index *index = next_index(&searcher->indexes);
	if (!index) {
		save_snapshots(searcher, scan.scans_completed);
		return false;
	}

	const struct kernel *kernel = &index->kernel;
	char name[sizeof *kernel] = "other files";
	double start = clock_now();

	if (*kernel->release)
		snprintf(name, sizeof name, "%s (%s)", kernel->release, kernel->arch.text);
	if (!fill_index(searcher, index, &err)) {
		index->next_attempt = clock_now() + back_off_seconds(++index->failures);
		searcher->pending = search_indexes_pending(&searcher->indexes);
		if (!scan_state_is_stopping(state))
			log_line(LOG_WARNING, "the search index of %s must wait: %s", name,
				 err.message);
	} else if (!index->pending) {
		log_line(LOG_DETAIL,
			 "search index of %s: %" PRIu64 " files, %" PRIu32 " names, %.1f s", name,
			 index->plan.file_count, index->snapshot.index.counts.entry_count,
			 clock_now() - start);
	}
	return true;
}

void searcher_run(void *self)
{
	struct searcher *searcher = self;

	while (!scan_state_is_stopping(searcher->context->scan))
		if (!take_step(searcher))
			rest(searcher);
}

/* Someone is waiting, so the thread should not sleep through the end of a scan. */
static bool check_up_to_date(struct searcher *searcher)
{
	bool is_fresh = is_up_to_date(searcher);

	if (!is_fresh || searcher->pending)
		eventfd_write(searcher->wake_fd, 1);
	return is_fresh;
}

uint64_t searcher_backlog(struct searcher *searcher)
{
	uint64_t refreshes = !check_up_to_date(searcher);

	return refreshes + searcher->pending;
}

bool searcher_find(struct searcher *searcher, const struct kernel *scope, const char *text,
		   uint32_t kinds, struct page *page, struct error *err)
{
	struct scan_status scan = scan_state_status(searcher->context->scan);
	bool files_to_come =
		scan.first_scan_pending || (scan.scanning && scan.files_done < scan.files_total);
	struct name_search search = { text, kinds, .wanted = page->first + page->room + 1 };

	if (page->first > HITS_MAX)
		return fail(err, ERR_BAD_REQUEST, "cursor: a search gives no more than %d hits",
			    HITS_MAX);

	bool done = search_indexes_find(&searcher->indexes,
					check_up_to_date(searcher) && !files_to_come, scope,
					&search, page, err);
	array_fini(&search.hits);
	return done;
}

bool searcher_is_disabled(const struct searcher *searcher)
{
	return searcher->context->disabled;
}

bool searcher_add_modules(struct searcher *searcher, const char *name, uint32_t kinds,
			  struct history_kernel_array *kernels, struct error *err)
{
	struct name_search search = { name, kinds, HITS_MAX, .is_exact = true, .arch = "" };
	bool is_fresh = check_up_to_date(searcher), done = true;

	ARRAY_FOREACH(each, kernels) {
		search.hits.count = 0;
		done = done &&
		       (each->omission || search_indexes_add_modules(&searcher->indexes, is_fresh,
								     &search, each, err));
	}
	array_fini(&search.hits);
	return done;
}

bool searcher_plan_diff(struct searcher *searcher, const struct build_id kernels[2],
			const char *name, struct diff_plan *plan, struct error *err)
{
	if (searcher_is_disabled(searcher)) {
		plan->header.omission = MODULES_NO_SEARCH;
		return true;
	}
	plan->header.is_scanning = !check_up_to_date(searcher);
	return kernel_diff_plan(&searcher->indexes, kernels, name, plan, err);
}
