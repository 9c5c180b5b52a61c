#include "service/repository/fetcher.h"

#include "base/back_off.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

enum {
	/* A package that a mirror still lacks after so many tries holds up no more misses. */
	LEARNING_ATTEMPTS = 4,
	/* About two hours of them. */
	WANTED_ATTEMPTS = 20,
};

void fetcher_init(struct fetcher *fetcher, struct remote *remote, struct scan_context *scan)
{
	*fetcher = (struct fetcher){
		remote,
		scan,
		{ remote->config->prefetch, *remote->keep_dir.text != 0,
		  scan_file_recipe(scan, &(struct origin){ ORIGIN_REPOSITORY }) },
		.queue_lock = PTHREAD_MUTEX_INITIALIZER,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	remote->expects_listing = remote->specs.list.count && !scan->config->passive;
}

void fetcher_note_change(struct fetcher *fetcher)
{
	LOCK_SCOPE(&fetcher->lock);

	fetcher->changes++;
	pthread_cond_broadcast(&fetcher->changed);
}

/* Also for those who wait for the first scan. */
static void announce_change(struct fetcher *fetcher)
{
	fetcher_note_change(fetcher);
	scan_state_advance(&fetcher->scan->state, &(struct scan_status){ .changes = 1 });
}

void fetcher_note_listing(struct fetcher *fetcher, bool expects_more)
{
	fetcher->has_listed = true;
	fetcher->remote->expects_listing = expects_more;
	announce_change(fetcher);
}

void fetcher_stop(struct fetcher *fetcher)
{
	if (fetcher->remote)
		fetcher->remote->stopping = true;
	fetcher_note_change(fetcher);
}

uint64_t fetcher_changes(struct fetcher *fetcher)
{
	LOCK_SCOPE(&fetcher->lock);

	return fetcher->changes;
}

uint64_t fetcher_idle_stamp(struct fetcher *fetcher)
{
	LOCK_SCOPE(&fetcher->lock);

	/* What a --passive server reads, another server fetches. */
	return LIST_EMPTY(&fetcher->running) && !fetcher->scan->config->passive ? fetcher->ended + 1
										: 0;
}

bool fetcher_await_change(struct fetcher *fetcher, uint64_t seen, double deadline)
{
	LOCK_SCOPE(&fetcher->lock);

	while (fetcher->changes == seen && !fetcher->remote->stopping)
		if (!clock_wait(&fetcher->changed, &fetcher->lock, deadline))
			return false;
	return !fetcher->remote->stopping;
}

struct fetch_progress fetcher_progress(struct fetcher *fetcher, uint64_t build)
{
	LOCK_SCOPE(&fetcher->lock);
	struct fetch_progress progress = { 0 };
	struct running_fetch *each;

	LIST_FOREACH(each, &fetcher->running, link) {
		const struct remote_package *package = &each->fetch.package;

		if (build && (package->build != build || !each->is_first_reading))
			continue;
		progress.packages++;
		progress.done += package_fetch_progress(&each->fetch);
		progress.total += package->file.size;
		progress.unasked += package->is_wanted ? 0 : package->file.size;
	}
	return progress;
}

static bool is_free(void *self, const struct remote_package *package)
{
	struct fetcher *fetcher = self;
	const struct running_fetch *each;
	struct error ignored;

	LIST_FOREACH(each, &fetcher->running, link)
		if (each->fetch.package.id == package->id)
			return false;
	return remote_check_due(fetcher->remote, package->file.base.text, clock_now(), &ignored);
}

/* Under the lock, so that no package is taken twice, or again just after it has been done. */
static bool take_next(struct fetcher *fetcher, enum fetch_queue queue, struct running_fetch *next)
{
	LOCK_SCOPE(&fetcher->queue_lock);
	struct package_fetch *fetch = &next->fetch;
	struct error err;

	*next = (struct running_fetch){ { .remote = fetcher->remote,
					  .scan = fetcher->scan,
					  .is_awaited = queue == QUEUE_WANTED } };
	if (!index_next_to_fetch(fetcher->remote->index, queue, &fetcher->policy, is_free, fetcher,
				 &fetch->package, &err)) {
		if (err.kind != ERR_NOT_FOUND)
			log_line(LOG_DEBUG, "%s", err.message);
		return false;
	}
	next->is_first_reading = queue != QUEUE_UNLEARNED && !fetch->package.origin.row;
	pthread_mutex_lock(&fetcher->lock);
	LIST_INSERT_HEAD(&fetcher->running, next, link);
	pthread_mutex_unlock(&fetcher->lock);
	return true;
}

static void give_back(struct fetcher *fetcher, struct running_fetch *ended)
{
	LOCK_SCOPE(&fetcher->queue_lock);

	pthread_mutex_lock(&fetcher->lock);
	LIST_REMOVE(ended, link);
	fetcher->ended++;
	pthread_mutex_unlock(&fetcher->lock);
	package_fetch_fini(&ended->fetch);
}

static bool record_failure(struct fetcher *fetcher, const struct remote_package *package,
			   const struct error *cause, struct error *err)
{
	uint64_t failures = package->failures + 1;
	bool may_pass = error_is_transient(cause);
	struct fetch_failure failure = {
		cause->message,
		.delay = (uint64_t)back_off_seconds(failures),
		.ends_wish = !may_pass || failures >= WANTED_ATTEMPTS,
		.ends_learning = !may_pass && failures >= LEARNING_ATTEMPTS,
	};

	metrics_add(fetcher->remote->metrics, 1,
		    "relinfod_repository_fetches_total{result=\"failed\"}");
	if (!text_starts_with(cause->message, package->failure) || !*package->failure)
		log_line(LOG_WARNING, "%s/%s: %s", package->file.base.text, package->file.path,
			 cause->message);
	return index_record_failure(fetcher->remote->index, package->id, failure, err);
}

/* False if the outcome could not be recorded, so that the package is still first in its queue. */
static bool run_fetch(struct fetcher *fetcher, enum fetch_queue queue, struct package_fetch *fetch)
{
	const struct remote_package *package = &fetch->package;
	bool learns = queue == QUEUE_UNLEARNED;
	double start = clock_now();
	struct error cause, err;

	log_line(learns ? LOG_DETAIL : LOG_INFO, "fetching %s (%s)",
		 text_base_name(package->file.path), text_of_size(package->file.size).text);

	bool done = (learns ? package_fetch_learn : package_fetch_read)(fetch, &cause);
	if (done) {
		log_line(LOG_INFO, "%s %s in %.1f s", learns ? "learned the build ids of" : "read",
			 text_base_name(package->file.path), clock_now() - start);
		metrics_add(fetcher->remote->metrics, 1,
			    "relinfod_repository_fetches_total{result=\"%s\"}",
			    learns ? "learned" : "read");
	}
	if (done ? index_record_success(fetcher->remote->index, package->id, &err)
		 : fetcher->remote->stopping || record_failure(fetcher, package, &cause, &err))
		return true;
	log_line(LOG_ERROR, "%s", err.message);
	return false;
}

static bool fetch_next(struct fetcher *fetcher, enum fetch_queue queue)
{
	AUTO_FREE struct running_fetch *next = malloc(sizeof *next);

	if (!next || !take_next(fetcher, queue, next))
		return false;

	bool recorded = run_fetch(fetcher, queue, &next->fetch);
	give_back(fetcher, next);
	if (recorded)
		announce_change(fetcher);
	return recorded;
}

/* A delay that ends is no change, so the queues are looked at each second. */
static void serve_requests(void *self)
{
	struct fetcher *fetcher = self;

	while (!fetcher->remote->stopping) {
		uint64_t seen = fetcher_changes(fetcher);

		if (!fetch_next(fetcher, QUEUE_WANTED))
			fetcher_await_change(fetcher, seen, clock_now() + 1);
	}
}

/* It waits for all indexes, as a later one may make the work needless. */
static void work_unasked(void *self)
{
	struct fetcher *fetcher = self;

	while (!fetcher->remote->stopping) {
		uint64_t seen = fetcher_changes(fetcher);

		if (!fetcher->has_listed ||
		    !(fetch_next(fetcher, QUEUE_UNASKED) || fetch_next(fetcher, QUEUE_UNLEARNED)))
			fetcher_await_change(fetcher, seen, clock_now() + 1);
	}
}

bool fetcher_start(struct fetcher *fetcher, struct tasks *tasks, struct error *err)
{
	for (uint64_t i = 0; i < fetcher->remote->config->downloads; i++)
		if (!tasks_start(tasks, serve_requests, fetcher, err))
			return false;
	return tasks_start(tasks, work_unasked, fetcher, err);
}
