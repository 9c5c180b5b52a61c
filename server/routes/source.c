/* Source files, and whether one is served. Every view has the same sources. */
#include "server/http/file_reply.h"
#include "server/http/reply.h"
#include "server/routes/routes.h"

static bool find_source(const struct request *request, const char *path, struct located_file *file,
			struct error *err)
{
	struct relay_source asker = request_asker(request);
	struct build_id id;

	return build_id_parse(request_capture(request, "build_id"), &id, err) &&
	       source_locate(&request->server->service.sources, &asker, &id, path, file, err);
}

static bool get_source(struct request *request, struct error *err)
{
	struct located_file file;
	struct served_file served = { .file = &file, .variant.view = VIEW_ORIGINAL };

	return find_source(request, request_capture(request, "path"), &file, err) &&
	       reply_file(request, &served, err);
}

/* Unlike HEAD, it unpacks nothing, and its "no" is not an error in a browser's console. */
static bool get_source_status(struct request *request, struct error *err)
{
	const char *path = request_argument(request, "path");
	AUTO_JSON cJSON *answer = cJSON_CreateObject();
	struct located_file file;

	if (!path || !*path)
		return fail(err, ERR_BAD_REQUEST, "path: a source file's name is needed");
	bool served = find_source(request, path, &file, err);

	if (!served && err->kind != ERR_NOT_FOUND)
		return false;
	cJSON_AddBoolToObject(answer, "served", served);
	return reply_json(request, MHD_HTTP_OK, answer, err);
}

const struct route source_routes[] = {
	{ "GET", "/buildid/{build_id}/source/{path...}", get_source, ROUTE_IN_VIEWS | ROUTE_BLOCKS,
	  .label = "source" },
	API_ROUTE("/buildid/{build_id}/source", get_source_status, "path"),
	{ 0 },
};
