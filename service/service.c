#include "service/service.h"

#include <malloc.h>

#include "base/text.h"
#include "indexer/index/packages.h"
#include "indexer/index/page_caches.h"

struct service_config service_config_default(void)
{
	return (struct service_config){
		.workers = { { LIMITS_DEFAULT },
			     .job_time = 1800,
			     .job_memory = 8 * GIB,
			     .concurrency = cpu_count() },
		.scan = { .total_upload_size = 1024 * GIB,
			  .rescan_time = 300,
			  .groom_time = 86400,
			  .startup_wait = 30 },
		.upstream = { .timeout = 10, .hop_limit = 8 },
		.remote = { .wait = 55, .downloads = 2, .hourly_size = 32 * GIB },
		.prefetch = UINT64_MAX,
	};
}

static const char *environment(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

static bool choose_index_path(struct service *service, const char *given, struct path *path,
			      struct error *err)
{
	const char *state = environment("XDG_STATE_HOME"), *home = environment("HOME"),
		   *tmp = environment("TMPDIR");

	/* Readers on many threads need WAL, which needs a file. */
	if (given && text_equal(given, ":memory:")) {
		if (!path_format(path, err, "%s/relinfod-XXXXXX", tmp ? tmp : "/tmp"))
			return false;
		if (!mkdtemp(path->text))
			return fail_errno(err, "cannot create %s", path->text);
		service->temporary_dir = *path;
		return path_format(path, err, "%s/index.sqlite", service->temporary_dir.text);
	}
	if (given)
		return path_format(path, err, "%s", given);
	if (!state && !home)
		return fail(err, ERR_BAD_REQUEST,
			    "neither XDG_STATE_HOME nor HOME is set: name an index with -d");
	return path_format(path, err, "%s%s/relinfod/index.sqlite", state ? state : home,
			   state ? "" : "/.local/state");
}

static bool open_index_and_store(struct service *service, const struct service_config *config,
				 struct error *err)
{
	struct path index;

	return choose_index_path(service, config->database, &index, err) &&
	       index_new(index.text, config->scan.passive, &service->index, err) &&
	       path_format(&service->store_dir, err, "%s%s",
			   config->store_dir ?: index_path(service->index),
			   config->store_dir ? "" : ".store") &&
	       store_new(service->store_dir.text, config->store, &service->store, err);
}

static void connect_parts(struct service *s, const struct service_config *config)
{
	struct pool *const *lanes = s->workers.lanes;

	s->work = (struct single_flight){ &s->tasks, PTHREAD_MUTEX_INITIALIZER };
	s->origins = (struct origin_opener){ &config->scan.rules, &s->workers, s->federation,
					     &s->remote, &s->changes };
	s->changes = CHANGED_ORIGINS_INIT;
	s->files =
		(struct file_cache){ s->index, s->store,    &s->origins,      lanes[LANE_FILES],
				     &s->work, &s->metrics, config->prefetch, config->no_indexes };
	s->files.open = &s->open_entries;
	s->locator =
		(struct file_locator){ s->index, &s->scanner.context, s->federation, &s->fetcher };
	s->queries = (struct query_runner){ &s->locator, &s->files, lanes[LANE_QUERIES],
					    &s->indexes.queue, &s->failures };
	s->indexes.deriver =
		(struct deriver){ &s->locator, &s->files, lanes[LANE_BACKGROUND], &s->failures };
	s->compressor =
		(struct compressor){ s->store, &s->scanner.context.state, lanes[LANE_BACKGROUND] };
	s->sources = (struct source_finder){ config->sources, &s->locator, &s->queries };
	s->sources.config.scanned_paths = &config->scan.paths;
	s->sources.config.size_limit = config->workers.workspace.limits.member_size;
	s->search = (struct search_context){
		s->index,           s->store,           &s->scanner.context.state,
		&s->workers.config, s->indexes.deriver, config->no_search
	};
}

bool service_init(struct service *service, const struct service_config *config, struct error *err)
{
	struct worker_config workers = config->workers;

	*service = (struct service){ .metrics = METRICS_INIT,
				     .tasks = TASKS_INIT,
				     .failures = FAILURE_MEMO_INIT,
				     .open_entries = OPEN_ENTRIES_INIT };
	workers.workspace.scratch = (struct scratch){ service->store_dir.text };
	if (!open_index_and_store(service, config, err) ||
	    !workers_init(&service->workers, &workers, &service->metrics, err))
		return false;

	struct upstream_context upstream = { &config->upstream, &service->workers, service->store,
					     &service->metrics, &service->tasks };
	struct scan_context scan = { &config->scan,  &service->origins, &service->workers,
				     service->index, service->store,    &service->metrics };
	service->remote = (struct remote){ &config->remote, &service->workers, service->index,
					   service->store, &service->metrics };
	if (config->remote.specs.count && !config->scan.passive) {
		scan.list_repositories = lister_read_all;
		scan.lister = &service->lister;
	}
	if (!federation_new(upstream, &service->federation, err) ||
	    !remote_init(&service->remote, err))
		return false;
	connect_parts(service, config);
	if (!scanner_init(&service->scanner, &scan, err))
		return false;
	fetcher_init(&service->fetcher, &service->remote, &service->scanner.context);
	return lister_init(&service->lister, &service->fetcher, err) &&
	       searcher_new(&service->search, &service->searcher, err);
}

/* What HTTP threads leave undone, as it touches a disk. */
static void maintain(void *self)
{
	struct service *service = self;
	struct index_totals totals;
	struct error ignored;

	/* Loading the program takes longer than answering from an index. */
	if (index_totals(service->index, &totals, &ignored) && totals.elves)
		pool_start_worker(service->workers.lanes[LANE_QUERIES]);
	do {
		store_maintain(service->store);
		index_trim_caches(service->index);
		open_entries_sweep(&service->open_entries);
		/* free() keeps the pages below a block that is still in use. */
		malloc_trim(0);
		metrics_set(&service->metrics, file_system_free_ratio(index_path(service->index)),
			    "filesys_free_ratio{purpose=\"database\"}");
	} while (pool_sleep(service->workers.lanes[LANE_FILES], 1));
}

bool service_start(struct service *service, struct error *err)
{
	return tasks_start(&service->tasks, maintain, service, err) &&
	       tasks_start(&service->tasks, scanner_run, &service->scanner, err) &&
	       tasks_start(&service->tasks, searcher_run, service->searcher, err) &&
	       tasks_start(&service->tasks, index_builder_run, &service->indexes, err) &&
	       tasks_start(&service->tasks, compressor_run, &service->compressor, err) &&
	       (!service->lister.repositories.count ||
		(tasks_start(&service->tasks, lister_retry, &service->lister, err) &&
		 fetcher_start(&service->fetcher, &service->tasks, err)));
}

uint64_t service_backlog(struct service *service)
{
	return searcher_backlog(service->searcher) + index_queue_length(&service->indexes.queue) +
	       store_usage(service->store).uncompressed;
}

void service_stop_scanning(struct service *service)
{
	scanner_stop(&service->scanner);
	fetcher_stop(&service->fetcher);
	index_queue_stop(&service->indexes.queue);
	pool_stop(service->workers.lanes[LANE_SCAN]);
	pool_stop(service->workers.lanes[LANE_BACKGROUND]);
}

void service_stop_jobs(struct service *service)
{
	service_stop_scanning(service);
	for (size_t i = 0; i < LANE_COUNT; i++)
		pool_stop(service->workers.lanes[i]);
}

void service_fini(struct service *service)
{
	service_stop_jobs(service);
	tasks_wait(&service->tasks);
	searcher_free(service->searcher);
	index_queue_fini(&service->indexes.queue);
	failure_memo_fini(&service->failures);
	lister_fini(&service->lister);
	scanner_fini(&service->scanner);
	changed_origins_fini(&service->changes);
	remote_fini(&service->remote);
	federation_free(service->federation);
	workers_fini(&service->workers);
	open_entries_fini(&service->open_entries);
	store_free(service->store);
	index_free(service->index);
	metrics_fini(&service->metrics);
	if (*service->temporary_dir.text)
		file_remove_tree(service->temporary_dir.text);
}
