#include "server/http/request.h"

#include <strings.h>

#include "base/text.h"

void request_fini(struct request *request)
{
	parameters_fini(&request->captures);
	parameters_fini(&request->arguments);
	buffer_fini(&request->body);
	fd_close(&request->body_fd);
	charge_release(&request->body_charge);
	charge_release(&request->reply_charge);
	cJSON_Delete(request->problem);
	if (request->response)
		MHD_destroy_response(request->response);
}

/* Returns the rest of the path. */
static const char *take_view_prefix(struct request *request)
{
	const char *path = request->path + strspn(request->path, "/");
	size_t length = strcspn(path, "/");
	char first[16];

	text_copy(first, sizeof first, path, length);
	request->has_view = view_parse(first, &request->view);
	return request->has_view ? path + length : path;
}

struct argument_reader {
	struct request *request;
	struct error *err;
	bool failed;
};

static enum MHD_Result read_argument(void *context, enum MHD_ValueKind kind, const char *name,
				     const char *value)
{
	struct argument_reader *reader = context;

	if (*name || value)
		reader->failed = !parameters_add_argument(&reader->request->arguments, name,
							  value ?: "", reader->err);
	return reader->failed ? MHD_NO : MHD_YES;
}

static bool read_arguments(struct request *request, struct error *err)
{
	struct argument_reader reader = { request, err, false };
	const char *allowed = request->route->arguments;

	MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, read_argument,
				  &reader);
	if (reader.failed)
		return false;

	const struct parameter *arguments = request->arguments.items;
	for (size_t i = 0; allowed && i < request->arguments.count; i++)
		if (!text_lists_word(allowed, arguments[i].name))
			return fail(err, ERR_BAD_REQUEST,
				    "unknown parameter '%.100s'; this route takes %s%s",
				    arguments[i].name, *allowed ? "these: " : "none", allowed);
	return true;
}

bool request_route(struct request *request, const struct route *const *tables, struct error *err)
{
	const char *method = text_equal(request->method, "HEAD") ? "GET" : request->method;
	const char *path = take_view_prefix(request);
	const struct route *other_method = NULL;

	for (; *tables; tables++)
		for (const struct route *route = *tables; route->method; route++) {
			if ((request->has_view && !(route->flags & ROUTE_IN_VIEWS)) ||
			    !url_matches(route->pattern, path))
				continue;
			if (!text_equal(route->method, method)) {
				other_method = route;
				continue;
			}
			request->route = route;
			return url_capture(route->pattern, path, &request->captures, err) &&
			       read_arguments(request, err);
		}
	if (!other_method)
		return fail(err, ERR_NOT_FOUND, "no such route: %.200s", request->path);
	request->route = other_method;
	request->status = MHD_HTTP_METHOD_NOT_ALLOWED;
	return fail(err, ERR_BAD_REQUEST, "this route takes %s, not %.20s", other_method->method,
		    request->method);
}

const char *request_capture(const struct request *request, const char *name)
{
	return parameters_find(&request->captures, name);
}

const char *request_argument(const struct request *request, const char *name)
{
	return parameters_find(&request->arguments, name);
}

const char *request_header(const struct request *request, const char *name)
{
	return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

struct line_joiner {
	const char *name;
	struct buffer *joined;
	bool found;
};

static enum MHD_Result join_line(void *context, enum MHD_ValueKind kind, const char *name,
				 const char *value)
{
	struct line_joiner *joiner = context;

	if (strcasecmp(name, joiner->name) == 0) {
		buffer_printf(joiner->joined, "%s%s", joiner->found ? ", " : "", value ?: "");
		joiner->found = true;
	}
	return MHD_YES;
}

const char *request_header_lines(const struct request *request, const char *name,
				 struct buffer *joined)
{
	struct line_joiner joiner = { name, joined };

	MHD_get_connection_values(request->connection, MHD_HEADER_KIND, join_line, &joiner);
	return joiner.found ? buffer_text(joined) : NULL;
}

struct in6_addr connection_peer(struct MHD_Connection *connection)
{
	return address_of_socket(
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
			->client_addr);
}

/* Each proxy appends its peer. So the list is read from its end, for as long as a proxy wrote it.
 */
struct in6_addr request_client(const struct request *request)
{
	const struct network_array *proxies = &request->server->options->proxies;
	struct in6_addr client = connection_peer(request->connection), earlier;
	AUTO_BUFFER struct buffer joined = { 0 };
	const char *hops =
		proxies->count ? request_header_lines(request, "X-Forwarded-For", &joined) : NULL;

	for (size_t end = hops ? strlen(hops) : 0; end && networks_contain(proxies, client);) {
		const char *comma = memrchr(hops, ',', end), *hop = comma ? comma + 1 : hops;

		if (!address_parse(hop, (size_t)(hops + end - hop), &earlier))
			break;
		client = earlier;
		end = comma ? (size_t)(comma - hops) : 0;
	}
	return client;
}

struct relay_source request_asker(const struct request *request)
{
	struct relay_source asker = { 0 };

	if (request->server->service.federation) {
		asker.user_agent = request_header(request, MHD_HTTP_HEADER_USER_AGENT);
		asker.forwarded_for = request_header(request, "X-Forwarded-For");
		TEXT_SET(asker.client, address_format(connection_peer(request->connection)).text);
	}
	return asker;
}
