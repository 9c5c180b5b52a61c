/* Routes that put a question to a worker. */
#pragma once

#include "inspector/query.h"
#include "server/http/request.h"

/* The handler of a route that is a query: its captures and arguments are the parameters. */
MUST_CHECK bool query_route(struct request *request, struct error *err);

#define QUERY_ROUTE(method, pattern, handler, allowed)                                             \
	{ method, "/api/v1" pattern, query_route, ROUTE_BLOCKS, allowed, "api", handler }
