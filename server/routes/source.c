/* Source files, and whether one is served. Every view has the same sources. */
#include "base/source_path.h"
#include "server/federation/federation.h"
#include "server/http/download.h"
#include "server/http/reply.h"
#include "server/routes/routes.h"
#include "server/sources/find.h"

static bool find_here_or_upstream(const struct request *request, const struct build_id *id,
				  const char *path, struct origin *origin, struct error *err)
{
	struct error upstream;

	if (federation_is_loop(request))
		return fail(err, ERR_NOT_FOUND, "the request has been through this server before");
	if (source_locate(request->server, id, path, origin, err) ||
	    federation_find_source(request, id, path, origin, &upstream))
		return true;
	/* A client remembers a miss, so it is one only if both say so. */
	if (err->kind == ERR_NOT_FOUND && upstream.kind != ERR_NOT_FOUND)
		*err = upstream;
	return false;
}

static bool find_source(const struct request *request, const char *given, struct origin *origin,
			struct error *err)
{
	struct build_id id;
	struct path path;

	if (!build_id_parse(request_capture(request, "build_id"), &id, err))
		return false;
	if (!source_path_canonical(given, &path))
		return fail(err, ERR_NOT_FOUND, "no source has a path of %d bytes or more",
			    PATH_MAX);
	return find_here_or_upstream(request, &id, path.text, origin, err);
}

static bool get_source(struct request *request, struct error *err)
{
	struct origin origin;
	struct download download = { .origin = &origin, .variant.view = VIEW_ORIGINAL };

	return find_source(request, request_capture(request, "path"), &origin, err) &&
	       download_send(request, &download, err);
}

/* Unlike HEAD, it unpacks nothing, and its "no" is not an error in a browser's console. */
static bool get_source_status(struct request *request, struct error *err)
{
	const char *path = request_argument(request, "path");
	AUTO_JSON cJSON *answer = cJSON_CreateObject();
	struct origin origin;

	if (!path || !*path)
		return fail(err, ERR_BAD_REQUEST, "path: a source file's name is needed");
	bool served = find_source(request, path, &origin, err);

	if (!served && err->kind != ERR_NOT_FOUND)
		return false;
	cJSON_AddBoolToObject(answer, "served", served);
	return reply_json(request, MHD_HTTP_OK, answer, err);
}

const struct route source_routes[] = {
	{ "GET", "/buildid/{build_id}/source/{path...}", get_source, ROUTE_IN_VIEWS | ROUTE_BLOCKS,
	  .label = "source" },
	{ "GET", "/api/v1/buildid/{build_id}/source", get_source_status, ROUTE_BLOCKS,
	  .arguments = "path", .label = "api" },
	{ 0 },
};
