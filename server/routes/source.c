/* Source files, and whether one is served. Every view has the same sources. */
#include "server/http/file_reply.h"
#include "server/http/reply.h"
#include "server/routes/routes.h"

static bool find_source(const struct request *request, const char *path, struct found_source *found,
			struct error *err)
{
	struct relay_source asker = request_asker(request);
	struct build_id id;

	return build_id_parse(request_capture(request, "build_id"), &id, err) &&
	       source_locate(&request->server->service.sources, &asker, &id, path, found, err);
}

static bool get_source(struct request *request, struct error *err)
{
	SCOPED(found_source_fini) struct found_source found = FOUND_SOURCE_NONE;
	struct served_file served = { .file = &found.file,
				      .variant.view = VIEW_ORIGINAL,
				      .ready = &found.patched };

	if (!find_source(request, request_capture(request, "path"), &found, err) ||
	    !reply_file(request, &served, err))
		return false;
	if (found.doubt)
		reply_header(request, "X-Relinfod-Warning", "%s", found.doubt);
	return true;
}

/* Unlike that of HEAD, its "no" is not an error in a browser's console. */
static bool get_source_status(struct request *request, struct error *err)
{
	const char *path = request_argument(request, "path");
	AUTO_JSON cJSON *answer = cJSON_CreateObject();
	SCOPED(found_source_fini) struct found_source found = FOUND_SOURCE_NONE;

	if (!path || !*path)
		return fail(err, ERR_BAD_REQUEST, "path: a source file's name is needed");
	bool served = find_source(request, path, &found, err);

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
