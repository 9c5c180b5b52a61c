#include "server/http/daemon.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/param.h>

#include "base/allocation.h"
#include "base/clock.h"
#include "base/text.h"
#include "server/http/access_log.h"
#include "server/http/body.h"
#include "server/http/connections.h"
#include "server/http/guard.h"
#include "server/http/linger.h"
#include "server/http/listener.h"
#include "server/http/reply.h"
#include "server/http/waiter.h"

enum {
	DRAIN_SECONDS = 60,
	/* Holds the request line and headers; a source's path can take 12 KiB once escaped. */
	CONNECTION_MEMORY = 64 << 10,
};

struct http {
	struct server *server;
	const struct route *const *tables;
	struct listener listener;
	struct MHD_Daemon *daemon;
	struct tasks waiting; /* one for each suspended request */
	struct connections connections;
	struct lingerer linger;
	atomic_uint_fast64_t body_bytes;

	pthread_mutex_t lock; /* guards all below */
	pthread_cond_t drained;
	unsigned active;
	unsigned idle_seconds;
	bool draining;
	bool closed; /* no request may be suspended any more */
};

struct exchange {
	struct request request;
	struct http *http;
	struct body_receiver body;
	struct waiter waiter;
	double started;
	bool handled;
	bool body_is_unread;
};

static void run_handler(struct request *request, struct error *err)
{
	const struct requester *requester = requester_current();
	uint64_t failures = allocation_failures();
	bool done = request->route->handle(request, err);

	/* Whatever it says, its answer may lack what did not fit, such as a header. */
	if (allocation_failures() != failures) {
		request->status = 0;
		done = fail_no_memory(err);
	}
	if (!done && err->kind == ERR_BUSY && requester && requester->is_over_share)
		request->status = MHD_HTTP_TOO_MANY_REQUESTS;
	if (done)
		err->kind = ERR_NONE;
	else if (err->kind != ERR_WOULD_BLOCK || request->may_block)
		reply_error(request, err);
}

static void refuse(struct exchange *exchange, const struct error *cause)
{
	reply_error(&exchange->request, cause);
	exchange->handled = true;
}

static void run_suspended(void *context)
{
	struct exchange *exchange = context;
	struct error err;

	/* Before the body has ended, there is only that to write. */
	if (exchange->handled) {
		waiter_begin(&exchange->waiter);
		run_handler(&exchange->request, &err);
		waiter_leave(&exchange->waiter);
	} else if (!body_spill(&exchange->request, &err)) {
		refuse(exchange, &err);
	}
	MHD_resume_connection(exchange->request.connection);
}

static bool suspend(struct exchange *exchange, struct error *err)
{
	struct http *http = exchange->http;
	struct request *request = &exchange->request;
	LOCK_SCOPE(&http->lock);

	if (http->closed)
		return fail(err, ERR_BUSY, "the server is stopping");
	if (exchange->handled && !waiter_enter(&exchange->waiter, request, err))
		return false;
	request->may_block = true;
	/*
	 * libmicrohttpd reads from a resumed connection first, and so closes that of a client which
	 * has ended its half. But it answers first on those that have a timeout of their own.
	 */
	MHD_set_connection_option(request->connection, MHD_CONNECTION_OPTION_TIMEOUT,
				  http->idle_seconds ? http->idle_seconds + 1 : 24 * 3600);
	MHD_suspend_connection(request->connection);
	if (!tasks_start(&http->waiting, run_suspended, exchange, err)) {
		if (exchange->handled)
			waiter_leave(&exchange->waiter);
		refuse(exchange, err);
		MHD_resume_connection(request->connection);
	}
	return true;
}

static bool is_draining(struct http *http)
{
	LOCK_SCOPE(&http->lock);

	return http->draining;
}

static enum MHD_Result send_reply(struct exchange *exchange)
{
	struct request *request = &exchange->request;

	if (!request->response)
		return MHD_NO;
	if (request->may_block)
		MHD_set_connection_option(request->connection, MHD_CONNECTION_OPTION_TIMEOUT,
					  exchange->http->idle_seconds);
	if (is_draining(exchange->http))
		reply_header(request, MHD_HTTP_HEADER_CONNECTION, "close");
	guard_add_headers(request);
	access_log(request, clock_now() - exchange->started);
	return MHD_queue_response(request->connection, request->status, request->response);
}

static bool accept_head(struct exchange *exchange, uint64_t body_size, struct error *err)
{
	struct request *request = &exchange->request;
	bool routed = request_route(request, exchange->http->tables, err);

	return guard_admit(request, err) && routed &&
	       (!request->route->accept_body || request->route->accept_body(request, err)) &&
	       body_expect(request, body_size, err);
}

/* A reply this early closes the connection, which is what spares us a body or a client. */
static enum MHD_Result reply_before_body(struct exchange *exchange, uint64_t body_size)
{
	exchange->body_is_unread =
		body_size || request_header(&exchange->request, MHD_HTTP_HEADER_TRANSFER_ENCODING);
	return send_reply(exchange);
}

static enum MHD_Result begin(struct exchange *exchange)
{
	struct request *request = &exchange->request;
	const char *length = request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
	uint64_t size = 0;
	struct error err;

	if (length && !text_parse_decimal(length, &size))
		return MHD_NO;
	if (!connections_admit(request, &err)) {
		refuse(exchange, &err);
		return reply_before_body(exchange, size);
	}
	exchange->handled = guard_answer_preflight(request);
	if (exchange->handled || accept_head(exchange, size, &err))
		return MHD_YES;
	refuse(exchange, &err);

	/* A short body costs less than a new connection. */
	bool client_waits = request_header(request, MHD_HTTP_HEADER_EXPECT) != NULL;
	return client_waits || size > UNWANTED_BODY_MAX ? reply_before_body(exchange, size)
							: MHD_YES;
}

/* Leaves *size alone if the part is to be offered again. */
static enum MHD_Result take_body(struct exchange *exchange, const char *data, size_t *size)
{
	struct bytes part = BYTES(data, *size);
	struct error err;

	if (!exchange->handled && body_is_full(&exchange->request)) {
		if (suspend(exchange, &err))
			return MHD_YES;
		refuse(exchange, &err);
	}
	*size = 0;
	if (exchange->handled)
		return body_drop(&exchange->body) ? MHD_YES : MHD_NO;
	if (!body_take(&exchange->body, &exchange->request, part, &err))
		refuse(exchange, &err);
	return MHD_YES;
}

static enum MHD_Result answer(struct exchange *exchange)
{
	struct error err = { .kind = ERR_WOULD_BLOCK };

	if (exchange->handled)
		return send_reply(exchange);
	exchange->handled = true;
	if (!(exchange->request.route->flags & ROUTE_BLOCKS))
		run_handler(&exchange->request, &err);
	if (err.kind == ERR_WOULD_BLOCK) {
		if (suspend(exchange, &err))
			return MHD_YES;
		refuse(exchange, &err);
	}
	return send_reply(exchange);
}

/* Called for the headers, for each part of the body, at its end, and after resuming. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
				  const char *target, const char *method, const char *version,
				  const char *part, size_t *part_size, void **state)
{
	struct http *http = context;
	struct exchange *exchange = *state;

	if (exchange && *part_size)
		return take_body(exchange, part, part_size);
	if (exchange)
		return answer(exchange);

	*state = exchange = malloc(sizeof *exchange);
	if (!exchange)
		return MHD_NO;
	*exchange = (struct exchange){
		.request = { .server = http->server,
			     .connection = connection,
			     .method = method,
			     .version = version,
			     .path = url_path_of_target(target),
			     .body_fd = -1 },
		.body.under_way = &http->body_bytes,
		.http = http,
		.started = clock_now(),
	};
	pthread_mutex_lock(&http->lock);
	http->active++;
	pthread_mutex_unlock(&http->lock);
	return begin(exchange);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
			 enum MHD_RequestTerminationCode why)
{
	struct http *http = context;
	struct exchange *exchange = TAKE(*state);

	if (!exchange)
		return;
	if (exchange->body_is_unread)
		linger_on(&http->linger,
			  MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)
				  ->connect_fd);
	body_receiver_fini(&exchange->body);
	request_fini(&exchange->request);
	free(exchange);

	LOCK_SCOPE(&http->lock);
	if (!--http->active && http->draining)
		pthread_cond_signal(&http->drained);
}

/* We split a path before we decode it. */
static size_t keep_escapes(void *context, struct MHD_Connection *connection, char *text)
{
	return strlen(text);
}

bool http_new(struct server *server, const struct route *const *tables, struct http **out,
	      struct error *err)
{
	const struct options *options = server->options;
	AUTO_FREE struct http *http = malloc(sizeof *http);

	if (!http)
		return fail_no_memory(err);
	*http = (struct http){
		.server = server,
		.tables = tables,
		.waiting = TASKS_INIT,
		.connections = { options, PTHREAD_MUTEX_INITIALIZER },
		.linger = { TASKS_INIT, pool_stop_fd(server->service.workers.lanes[LANE_FILES]) },
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.drained = PTHREAD_COND_INITIALIZER,
		.idle_seconds = (unsigned)options->idle_time,
	};
	if (!listener_open(&http->listener, options->listen_address, (uint16_t)options->port, err))
		return false;

	struct MHD_OptionItem settings[] = {
		{ MHD_OPTION_LISTEN_SOCKET, http->listener.fd, NULL },
		{ MHD_OPTION_THREAD_POOL_SIZE,
		  options->http_threads > 1 ? (intptr_t)options->http_threads : 0, NULL },
		/* This limit is divided among the threads, though connections need not be. */
		{ MHD_OPTION_CONNECTION_LIMIT,
		  (intptr_t)MIN(connections_with_spare(options->connections) *
					options->http_threads,
				INT_MAX),
		  NULL },
		{ MHD_OPTION_PER_IP_CONNECTION_LIMIT,
		  (intptr_t)connections_with_spare(options->client_connections), NULL },
		{ MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)connections_notify, &http->connections },
		{ MHD_OPTION_CONNECTION_TIMEOUT, (intptr_t)options->idle_time, NULL },
		{ MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, NULL },
		{ MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, NULL },
		{ MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_completed, http },
		{ MHD_OPTION_UNESCAPE_CALLBACK, (intptr_t)keep_escapes, NULL },
		{ MHD_OPTION_END, 0, NULL },
	};
	http->daemon = MHD_start_daemon(MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME, 0,
					NULL, NULL, on_request, http, MHD_OPTION_ARRAY, settings,
					MHD_OPTION_END);
	if (!http->daemon)
		return fail(err, ERR_IO, "cannot start the HTTP server");
	*out = TAKE(http);
	return true;
}

static void drain(struct http *http)
{
	LOCK_SCOPE(&http->lock);
	double deadline = clock_now() + DRAIN_SECONDS;

	http->draining = true;
	while (http->active && clock_wait(&http->drained, &http->lock, deadline))
		continue;
	http->closed = true;
}

/*
 * Not MHD_quiesce_daemon(), which in 0.9.75 races with the daemon's threads and then aborts. They
 * are left a descriptor that is never ready, which MHD_stop_daemon() closes.
 */
static void stop_listening(int listening)
{
	AUTO_CLOSE int idle = eventfd(0, EFD_CLOEXEC);

	shutdown(listening, SHUT_RDWR);
	dup3(idle, listening, O_CLOEXEC);
}

void http_free(struct http *http)
{
	if (!http)
		return;

	stop_listening(http->listener.fd);
	drain(http);
	service_stop_jobs(&http->server->service);
	tasks_wait(&http->waiting);
	MHD_stop_daemon(http->daemon);
	linger_fini(&http->linger);
	free(http);
}

const char *http_url(const struct http *http)
{
	return http->listener.url;
}
