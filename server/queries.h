/* The server's side of a query: running it in a worker, and finding the files that it asks for. */
#pragma once

#include "inspector/query.h"
#include "server/http/request.h"
#include "server/workers/channel.h"

/* Runs `handler` in a worker. On success `result` is as workers/query_job.h says. It blocks. */
MUST_CHECK bool query_run(struct server *server, query_handler *handler, const cJSON *parameters,
			  struct bytes body, struct buffer *result, struct error *err);

/* A job's on_message for a worker that uses a remote_catalog. The context is the struct server. */
MUST_CHECK bool query_serve_catalog(void *server, struct channel *channel, struct message *message,
				    struct error *err);

/* The handler of a route that is a query: its captures and arguments are the parameters. */
MUST_CHECK bool query_route(struct request *request, struct error *err);

#define QUERY_ROUTE(method, pattern, handler, allowed)                                             \
	{ method, "/api/v1" pattern, query_route, ROUTE_BLOCKS, allowed, "api", handler }
