/* libmicrohttpd, and the life of a request: its body, its handler, its reply. */
#pragma once

#include "server/http/request.h"

struct http;

/* Listens and serves. `tables` ends with NULL. */
MUST_CHECK bool http_new(struct server *server, const struct route *const *tables,
			 struct http **out, struct error *err);

/* Stops listening, lets the requests under way finish for a while, then stops the server's jobs. */
void http_free(struct http *http);
DEFINE_AUTO_FREE(struct http, http_free)

const char *http_url(const struct http *http);
