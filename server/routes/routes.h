/* Every route is a row in one of these tables, each in the file of its name. */
#pragma once

#include "server/http/request.h"

#define API_ROUTE(pattern, handler, allowed)                                                       \
	{ "GET", "/api/v1" pattern, handler, ROUTE_BLOCKS, .arguments = (allowed), .label = "api" }

extern const struct route buildid_routes[], source_routes[], metadata_routes[], status_routes[],
	finder_routes[], kernel_routes[], search_routes[], query_routes[], upload_routes[],
	openapi_routes[], derived_routes[], banner_routes[], explorer_routes[];

/* All of the tables, then NULL. */
extern const struct route *const route_tables[];
