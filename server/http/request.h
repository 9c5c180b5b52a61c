/*
 * A request, and the routes that answer one.
 *
 * A handler either sets a reply (reply.h) or fails, and the error becomes the reply. It first runs
 * on an HTTP thread, where `may_block` is false: if it would have to wait, it fails with
 * ERR_WOULD_BLOCK, and runs again from the start on a thread of its own.
 */
#pragma once

#include <microhttpd.h>

#include "server/http/url.h"
#include "server/server.h"

struct request;

enum route_flags {
	ROUTE_IN_VIEWS = 1 << 0, /* also under /portable, /original and /linked */
	ROUTE_BLOCKS = 1 << 1,   /* never tried on an HTTP thread */
	ROUTE_PUBLIC = 1 << 2,   /* needs no token */
};

struct route {
	const char *method;  /* GET covers HEAD. NULL ends a table */
	const char *pattern; /* see url_matches() */
	bool (*handle)(struct request *request, struct error *err);
	unsigned flags;
	const char *arguments; /* those allowed, space-separated; NULL allows any */
	const char *label;     /* its `type` in the metrics */
	query_handler *query;  /* for query_route() */
	/* Runs before the body arrives, and may set body_dir. It must not block. May be NULL. */
	bool (*accept_body)(struct request *request, struct error *err);
};

struct request {
	struct server *server;
	struct MHD_Connection *connection;
	const char *method, *version;
	const char *path; /* as it was sent, less any scheme and host */
	const struct route *route;
	bool has_view; /* a prefix chose `view` */
	enum view view;
	struct parameter_array captures;  /* from the pattern */
	struct parameter_array arguments; /* from the query, in order */
	struct buffer body;
	const char *body_dir; /* of an upload; body_spill() moves it to an unnamed file there */
	bool spills_body;     /* any other goes to one among the store's, while memory is short */
	int body_fd;          /* owned; the file of a body that was spilled, or -1 */
	/* Runs before `size` bytes more of an upload are written, and may block. May be NULL. */
	bool (*check_spill)(struct request *request, uint64_t size, struct error *err);
	struct charge body_charge;
	bool may_block;

	unsigned status;
	struct MHD_Response *response;
	uint64_t reply_size;
	struct charge reply_charge; /* for what `response` holds */
	uint64_t retry_after;       /* seconds, if a refusal knows better than the default */
	cJSON *problem; /* owned; a failing handler may set it, to add to the problem document */
};

void request_fini(struct request *request);

/* Finds the route in `tables`, which ends with NULL, and decodes the path and the query. */
MUST_CHECK bool request_route(struct request *request, const struct route *const *tables,
			      struct error *err);

/* Each of these is NULL if the request has no such thing. */
const char *request_capture(const struct request *request, const char *name);
const char *request_argument(const struct request *request, const char *name);
const char *request_header(const struct request *request, const char *name);

/* All the lines of a header, as one list in `joined`, which is empty. NULL if there is none. */
const char *request_header_lines(const struct request *request, const char *name,
				 struct buffer *joined);

/* The other end of a connection. */
struct in6_addr connection_peer(struct MHD_Connection *connection);

/* The peer; or, if that is a --reverse-proxy, whom X-Forwarded-For says that it asks for. */
struct in6_addr request_client(const struct request *request);

/* What federation needs to know of the request. It borrows from it. */
struct relay_source request_asker(const struct request *request);
