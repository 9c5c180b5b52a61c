/* The debuginfod protocol's search for files by name, as debuginfod-find(1) describes it. */
#include <math.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/text.h"
#include "indexer/index/names.h"
#include "server/http/reply.h"
#include "server/routes/routes.h"

enum {
	RESULTS_MAX = 50000,
	GLOB_NICENESS = 10,
};

struct collector {
	struct file_search search;
	cJSON *results;
	struct json_stream *stream;
	size_t count;
};

static void add_result(struct collector *collector, const struct named_file *file, enum role role)
{
	json_stream_drain(collector->stream, "results", collector->results);

	cJSON *result = json_append_object(collector->results);
	json_add_text(result, "type", role_name(role));
	json_add_build_id(result, "buildid", &file->build_id);
	json_add_text(result, "file", file->name);
	if (!file->origin.loose)
		json_add_text(result, "archive", file->origin.path.text);
	collector->count++;
}

static bool collect(struct file_search *self, const struct named_file *file)
{
	struct collector *collector = (struct collector *)self;

	if (!origin_exists(&file->origin))
		return true;
	if (collector->count + file->is_executable + file->is_debuginfo > RESULTS_MAX)
		return false;
	if (file->is_executable)
		add_result(collector, file, ROLE_EXECUTABLE);
	if (file->is_debuginfo)
		add_result(collector, file, ROLE_DEBUGINFO);
	return true;
}

static bool search_index(struct index *index, const char *key, const char *value,
			 struct file_search *search, struct error *err)
{
	struct build_id id;

	if (text_equal(key, "file"))
		return index_search_name(index, value, search, err);
	if (text_equal(key, "buildid"))
		return build_id_parse(value, &id, err) &&
		       index_search_build_id(index, &id, search, err);
	if (!text_equal(key, "glob"))
		return fail(err, ERR_BAD_REQUEST, "unknown key '%.100s'; use file, glob or buildid",
			    key);
	/* A glob may read every name. This thread is the request's own, and ends with it. */
	setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, 0) + GLOB_NICENESS);
	return index_search_glob(index, value, search, err);
}

static bool get_metadata(struct request *request, struct error *err)
{
	struct server *server = request->server;
	const char *key = request_argument(request, "key");
	const char *value = request_argument(request, "value");
	struct relay_source asker = request_asker(request);
	uint64_t seconds = server->options->metadata_time;
	bool complete =
		!scan_state_status(&server->service.scanner.context.state).first_scan_pending;
	AUTO_JSON cJSON *answer = cJSON_CreateObject();
	SCOPED(json_stream_fini) struct json_stream stream = reply_stream_start(request);
	struct collector collector = {
		.search = { collect, seconds ? clock_now() + (double)seconds : INFINITY },
		.results = cJSON_AddArrayToObject(answer, "results"),
		.stream = &stream,
	};

	if (!key || !value)
		return fail(err, ERR_BAD_REQUEST, "/metadata needs the parameters key and value");
	/* In a loop, what we have is in the answer to the first request already. */
	if (federation_refuse_loop(server->service.federation, &asker, err)) {
		if (!search_index(server->service.index, key, value, &collector.search, err))
			return false;
		complete &= federation_search(server->service.federation, &asker, key, value,
					      collector.results);
	}
	cJSON_AddBoolToObject(answer, "complete", complete && !collector.search.cut_short);
	return reply_stream(request, MHD_HTTP_OK, &stream, answer, err);
}

const struct route metadata_routes[] = {
	{ "GET", "/metadata", get_metadata, ROUTE_IN_VIEWS | ROUTE_BLOCKS, .label = "metadata" },
	{ 0 },
};
