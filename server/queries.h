/* The server's side of a query: running it in a worker, and sending its answer. */
#pragma once

#include "inspector/query.h"
#include "server/http/request.h"

/* Runs `handler` in a worker. On success `result` is as workers/query_job.h says. It blocks. */
MUST_CHECK bool query_run(struct server *server, query_handler *handler, const cJSON *parameters,
			  struct bytes body, struct buffer *result, struct error *err);

/* The handler of a route that is a query: its captures and arguments are the parameters. */
MUST_CHECK bool query_route(struct request *request, struct error *err);

#define QUERY_ROUTE(method, pattern, handler, allowed)                                             \
	{ method, "/api/v1" pattern, query_route, ROUTE_BLOCKS, allowed, "api", handler }
