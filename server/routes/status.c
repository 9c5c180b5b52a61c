/* The server's own state, for people, probes and Prometheus. */
#include <sys/param.h>

#include "base/text.h"
#include "indexer/index/packages.h"
#include "server/http/reply.h"

/* The other counts are kept up to date, but this one reads a row for each file. */
static bool count_on_request(struct request *request, cJSON *counts, struct error *err)
{
	const char *wanted = request_argument(request, "count");
	uint64_t build_ids;

	if (!wanted)
		return true;
	if (!text_equal(wanted, "build_ids"))
		return fail(err, ERR_BAD_REQUEST, "count: '%.100s' is not build_ids", wanted);
	if (!request->may_block)
		return fail(err, ERR_WOULD_BLOCK, "the build ids have to be counted");
	if (!index_count_build_ids(request->server->service.index, &build_ids, err))
		return false;
	json_add_uint(counts, "build_ids", build_ids);
	return true;
}

static bool get_status(struct request *request, struct error *err)
{
	struct server *server = request->server;
	struct scan_status scan = scan_state_status(&server->service.scanner.context.state);
	struct store_usage usage = store_usage(server->service.store);
	AUTO_JSON cJSON *status = cJSON_CreateObject();
	struct fetcher *fetcher = &server->service.fetcher;
	struct remote_totals remote;
	struct index_totals totals;

	if (!index_remote_totals(server->service.index, &fetcher->policy, &remote, err) ||
	    !index_totals(server->service.index, &totals, err))
		return false;

	struct fetch_progress running = fetcher_progress(fetcher, 0);
	json_add_text(status, "version", PACKAGE_VERSION);
	cJSON_AddBoolToObject(status, "scanning", scan.scanning);
	json_add_uint(status, "scans_completed", scan.scans_completed);
	json_add_uint(status, "background_jobs",
		      MAX(remote.wanted + remote.unasked + remote.unlearned, running.packages) +
			      service_backlog(&server->service));

	cJSON *progress = cJSON_AddObjectToObject(status, "scan");
	json_add_uint(progress, "files_total", scan.files_total);
	json_add_uint(progress, "files_done", scan.files_done);
	json_add_uint(progress, "bytes_total", scan.bytes_total);
	json_add_uint(progress, "bytes_done", scan.bytes_done);

	cJSON *repositories = cJSON_AddObjectToObject(status, "repositories");
	json_add_uint(repositories, "packages", remote.listed);
	json_add_uint(repositories, "wanted", remote.wanted + remote.unasked);
	json_add_uint(repositories, "unlearned", remote.unlearned);
	json_add_uint(repositories, "fetching", running.packages);
	json_add_uint(repositories, "bytes_total", running.total);
	json_add_uint(repositories, "bytes_done", running.done);

	cJSON *counts = cJSON_AddObjectToObject(status, "counts");
	json_add_uint(counts, "packages", totals.packages);
	json_add_uint(counts, "loose_files", totals.loose_files);
	json_add_uint(counts, "elf_files", totals.elves);
	json_add_uint(counts, "problems", totals.problems);
	if (!count_on_request(request, counts, err))
		return false;

	cJSON *store = cJSON_AddObjectToObject(status, "store");
	json_add_uint(store, "bytes", usage.bytes);
	json_add_uint(store, "limit", usage.limit);
	json_add_uint(store, "entries", usage.entries);
	return reply_json(request, MHD_HTTP_OK, status, err);
}

static void set_repository_metrics(struct service *service)
{
	struct fetch_progress running = fetcher_progress(&service->fetcher, 0);
	struct metrics *metrics = &service->metrics;
	struct remote_totals totals;
	struct error ignored;

	if (!fetcher_is_in_use(&service->fetcher) ||
	    !index_remote_totals(service->index, &service->fetcher.policy, &totals, &ignored))
		return;
	metrics_set(metrics, (double)totals.listed,
		    "relinfod_repository_packages{state=\"listed\"}");
	metrics_set(metrics, (double)(totals.wanted + totals.unasked),
		    "relinfod_repository_packages{state=\"wanted\"}");
	metrics_set(metrics, (double)totals.unlearned,
		    "relinfod_repository_packages{state=\"unlearned\"}");
	metrics_set(metrics, (double)running.packages,
		    "relinfod_repository_packages{state=\"fetching\"}");
	metrics_set(metrics, (double)(running.total - running.done),
		    "relinfod_repository_pending_bytes");
}

static bool get_metrics(struct request *request, struct error *err)
{
	struct server *server = request->server;
	struct metrics *metrics = &server->service.metrics;
	struct store_usage usage = store_usage(server->service.store);
	AUTO_BUFFER struct buffer text = { 0 };

	metrics_set(metrics, usage.disk_free_ratio, "filesys_free_ratio{purpose=\"tmpdir\"}");
	metrics_set(metrics, (double)usage.bytes, "fdcache_bytes");
	metrics_set(metrics, (double)usage.entries, "fdcache_count");
	metrics_set(metrics, (double)usage.bytes, "relinfod_store_bytes");
	metrics_set(metrics, (double)usage.limit, "relinfod_store_limit_bytes");
	metrics_set(metrics, (double)usage.entries, "relinfod_store_entries");
	metrics_set(metrics, (double)usage.evictions, "relinfod_store_evictions_total");
	metrics_set(metrics, (double)usage.damaged, "relinfod_store_damaged_total");
	set_repository_metrics(&server->service);
	metrics_print(metrics, &server->responses, &text);
	return reply_buffer(request, MHD_HTTP_OK, "text/plain; version=0.0.4", &text, err);
}

static bool get_health(struct request *request, struct error *err)
{
	AUTO_BUFFER struct buffer text = { 0 };

	if (!index_is_sound(request->server->service.index))
		return fail(err, ERR_BUSY, "the index cannot be used; the log says why");
	buffer_append_text(&text, "ok\n");
	return reply_buffer(request, MHD_HTTP_OK, "text/plain", &text, err);
}

const struct route status_routes[] = {
	{ "GET", "/api/v1/status", get_status, .arguments = "count", .label = "api" },
	{ "GET", "/metrics", get_metrics, ROUTE_IN_VIEWS, .label = "metrics" },
	{ "GET", "/healthz", get_health, ROUTE_PUBLIC, .label = "health" },
	{ 0 },
};
