#include "server/http/request.h"

#include <arpa/inet.h>

#include "base/text.h"

static void parameters_fini(struct buffer *parameters)
{
	for (size_t i = 0; i < BUFFER_COUNT(parameters, struct parameter); i++) {
		free(BUFFER_ITEMS(parameters, struct parameter)[i].name);
		free(BUFFER_ITEMS(parameters, struct parameter)[i].value);
	}
	buffer_fini(parameters);
}

void request_fini(struct request *request)
{
	parameters_fini(&request->captures);
	parameters_fini(&request->arguments);
	buffer_fini(&request->body);
	cJSON_Delete(request->problem);
	if (request->response)
		MHD_destroy_response(request->response);
}

/* A % that starts no escape stands for itself, as it does for other servers. */
static bool percent_decode(char *text, struct error *err)
{
	char *to = text;

	for (const char *from = text; *from; from++, to++) {
		*to = *from;
		if (from[0] == '%' && text_hex_digit(from[1]) >= 0 &&
		    text_hex_digit(from[2]) >= 0) {
			*to = (char)(text_hex_digit(from[1]) * 16 + text_hex_digit(from[2]));
			from += 2;
		}
		if (!*to)
			return fail(err, ERR_BAD_REQUEST, "the URL holds %%00");
	}
	*to = 0;
	return true;
}

static bool add_parameter(struct buffer *parameters, struct bytes name, struct bytes value,
			  struct error *err)
{
	struct parameter *added = buffer_extend(parameters, sizeof *added);

	if (!added)
		return fail_no_memory(err);
	added->name = strndup((const char *)name.data, name.size);
	added->value = strndup((const char *)value.data, value.size);
	if (!added->name || !added->value)
		return fail_no_memory(err);
	return percent_decode(added->name, err) && percent_decode(added->value, err);
}

/*
 * Compares segment by segment, before decoding, so that %2F is never a separator. With `captures`,
 * for a path that is known to match, it fills them and fails only with `err`.
 */
static bool match(const char *pattern, const char *path, struct buffer *captures, struct error *err)
{
	for (;;) {
		pattern += strspn(pattern, "/");
		path += strspn(path, "/");
		if (!*pattern || !*path)
			return !*pattern && !*path;

		size_t wanted = strcspn(pattern, "/"), length = strcspn(path, "/");
		if (*pattern == '{') {
			struct bytes name = BYTES(pattern + 1, strcspn(pattern + 1, ".}"));

			if (name.data[name.size] == '.')
				length = strlen(path);
			if (captures && !add_parameter(captures, name, BYTES(path, length), err))
				return false;
		} else if (wanted != length || memcmp(pattern, path, length) != 0) {
			return false;
		}
		pattern += wanted;
		path += length;
	}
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
		reader->failed = !add_parameter(
			&reader->request->arguments, BYTES(name, strlen(name)),
			value ? BYTES(value, strlen(value)) : BYTES("", 0), reader->err);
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

	const struct parameter *arguments = BUFFER_ITEMS(&request->arguments, struct parameter);
	for (size_t i = 0; allowed && i < BUFFER_COUNT(&request->arguments, struct parameter); i++)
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
			    !match(route->pattern, path, NULL, err))
				continue;
			if (!text_equal(route->method, method)) {
				other_method = route;
				continue;
			}
			request->route = route;
			return match(route->pattern, path, &request->captures, err) &&
			       read_arguments(request, err);
		}
	if (!other_method)
		return fail(err, ERR_NOT_FOUND, "no such route: %.200s", request->path);
	request->route = other_method;
	request->status = MHD_HTTP_METHOD_NOT_ALLOWED;
	return fail(err, ERR_BAD_REQUEST, "this route takes %s, not %.20s", other_method->method,
		    request->method);
}

static const char *find_parameter(const struct buffer *parameters, const char *name)
{
	for (size_t i = 0; i < BUFFER_COUNT(parameters, struct parameter); i++)
		if (text_equal(BUFFER_ITEMS(parameters, struct parameter)[i].name, name))
			return BUFFER_ITEMS(parameters, struct parameter)[i].value;
	return NULL;
}

const char *request_capture(const struct request *request, const char *name)
{
	return find_parameter(&request->captures, name);
}

const char *request_argument(const struct request *request, const char *name)
{
	return find_parameter(&request->arguments, name);
}

const char *request_header(const struct request *request, const char *name)
{
	return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

struct address_text address_format(const struct sockaddr *address)
{
	const struct in6_addr *six =
		&((const struct sockaddr_in6 *)(const void *)address)->sin6_addr;
	struct address_text out = { "" };

	if (address->sa_family == AF_INET)
		inet_ntop(AF_INET, &((const struct sockaddr_in *)(const void *)address)->sin_addr,
			  out.text, sizeof out.text);
	else if (IN6_IS_ADDR_V4MAPPED(six))
		inet_ntop(AF_INET, &six->s6_addr[12], out.text, sizeof out.text);
	else
		inet_ntop(AF_INET6, six, out.text, sizeof out.text);
	return out;
}

struct address_text request_client(const struct request *request)
{
	return address_format(
		MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
			->client_addr);
}
