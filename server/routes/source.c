/* The debuginfod protocol's look-up of a source file. Every view has the same sources. */
#include "inspector/sources.h"
#include "server/http/download.h"
#include "server/routes/routes.h"
#include "server/sources/find.h"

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
	return source_locate(request->server, &id, path.text, &origin, err) &&
	       download_send(request, &download, err);
}

const struct route source_routes[] = {
	{ "GET", "/buildid/{build_id}/source/{path...}", get_source, ROUTE_IN_VIEWS | ROUTE_BLOCKS,
	  .label = "source" },
	{ 0 },
};
