#include "server/http/public_url.h"

#include <strings.h>

#include "base/text.h"

#define UNRESERVED "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"

enum {
	VALUE_MAX = 512
};

/* Each proxy on the way may append to a list, so the first item is what the client used. */
static bool read_header(const struct request *request, const char *name, char value[VALUE_MAX],
			struct error *err)
{
	const char *header = request_header(request, name) ?: "";
	size_t length = strcspn(header, ",");

	while (length && strchr(" \t", header[length - 1]))
		length--;
	text_copy(value, VALUE_MAX, header, length);
	return length < VALUE_MAX || fail(err, ERR_BAD_REQUEST, "%s is too long", name);
}

static bool is_host(const char *text)
{
	bool is_ipv6 = *text == '[';
	size_t length = strspn(text + is_ipv6, is_ipv6 ? "0123456789abcdefABCDEF:." : UNRESERVED);
	const char *rest = text + is_ipv6 + length;
	uint64_t port;

	if (!length || (is_ipv6 && *rest++ != ']'))
		return false;
	return !*rest ||
	       (*rest == ':' && text_parse_decimal(rest + 1, &port) && port <= UINT16_MAX);
}

static bool append_forwarded(const struct request *request, struct buffer *url, struct error *err)
{
	char scheme[VALUE_MAX], host[VALUE_MAX], prefix[VALUE_MAX];

	if (!read_header(request, "X-Forwarded-Proto", scheme, err) ||
	    !read_header(request, "X-Forwarded-Prefix", prefix, err) ||
	    !read_header(request, "X-Forwarded-Host", host, err) ||
	    (!*host && !read_header(request, MHD_HTTP_HEADER_HOST, host, err)))
		return false;

	bool is_secure = strcasecmp(scheme, "https") == 0;
	if (*scheme && !is_secure && strcasecmp(scheme, "http") != 0)
		return fail(err, ERR_BAD_REQUEST, "X-Forwarded-Proto is neither http nor https");
	if (!is_host(host))
		return fail(err, ERR_BAD_REQUEST,
			    "Host or X-Forwarded-Host must name a host, and at most a port");
	if (*prefix && (*prefix != '/' || prefix[strspn(prefix, UNRESERVED "/%+:=@")]))
		return fail(err, ERR_BAD_REQUEST, "X-Forwarded-Prefix is not a path");
	buffer_printf(url, "%s://%s%s", is_secure ? "https" : "http", host, prefix);
	return true;
}

bool request_public_url(const struct request *request, struct buffer *url, struct error *err)
{
	const char *given = request->server->options->public_url;

	if (given)
		buffer_append_text(url, given);
	else if (!append_forwarded(request, url, err))
		return false;
	while (text_ends_with(buffer_text(url), "/") && !url->failed)
		buffer_truncate(url, url->size - 1);
	return buffer_check(url, err);
}
