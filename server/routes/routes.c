#include "server/routes/routes.h"

const struct route *const route_tables[] = {
	buildid_routes, source_routes, metadata_routes, status_routes, finder_routes,
	kernel_routes,  search_routes, query_routes,    upload_routes, openapi_routes,
	derived_routes, banner_routes, explorer_routes, NULL,
};
