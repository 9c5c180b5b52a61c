/* The debuginfod protocol's look-up of a source file. Every view has the same sources. */
#include "inspector/source_path.h"
#include "server/federation/federation.h"
#include "server/http/download.h"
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

static bool get_source(struct request *request, struct error *err)
{
	struct origin origin;
	struct download download = { .origin = &origin, .variant.view = VIEW_ORIGINAL };
	struct build_id id;
	struct path path;

	if (!build_id_parse(request_capture(request, "build_id"), &id, err))
		return false;
	if (!source_path_canonical(request_capture(request, "path"), &path))
		return fail(err, ERR_NOT_FOUND, "no source has a path of %d bytes or more",
			    PATH_MAX);
	return find_here_or_upstream(request, &id, path.text, &origin, err) &&
	       download_send(request, &download, err);
}

const struct route source_routes[] = {
	{ "GET", "/buildid/{build_id}/source/{path...}", get_source, ROUTE_IN_VIEWS | ROUTE_BLOCKS,
	  .label = "source" },
	{ 0 },
};
