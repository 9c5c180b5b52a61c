/* The home page, and the type explorer's static files from web/. */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "indexer/digest.h"
#include "server/embedded.h"
#include "server/http/preconditions.h"
#include "server/http/reply.h"

enum {
	HOME_HTML_LIMIT = 16 << 20
};

/* Trusted Types with no policy: the browser refuses to parse any string as markup or script. */
static const char content_policy[] =
	"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
	"require-trusted-types-for 'script'; trusted-types 'none'";

static const char *media_type(const char *name)
{
	static const struct {
		const char *suffix, *type;
	} types[] = {
		{ ".html", "text/html; charset=utf-8" },
		{ ".js", "text/javascript; charset=utf-8" },
		{ ".css", "text/css; charset=utf-8" },
		{ ".svg", "image/svg+xml" },
	};

	for (size_t i = 0; i < COUNT_OF(types); i++)
		if (text_ends_with(name, types[i].suffix))
			return types[i].type;
	return "application/octet-stream";
}

/* Browsers ask again each time, so that they never mix the modules of two releases. */
static bool send_tagged(struct request *request, const char *name, struct bytes contents,
			struct error *err)
{
	AUTO_BUFFER struct buffer body = { 0 };
	char etag[24];

	snprintf(etag, sizeof etag, "\"%016" PRIx64 "\"", content_of_bytes(contents).digest);

	struct representation current = { .etag = etag };
	enum precondition_verdict verdict = preconditions_evaluate(request, &current);
	if (verdict == PRECONDITION_FAILED)
		return preconditions_refuse(request, &current, err);

	/* A 304 has the length of the body that it stands for; libmicrohttpd drops the bytes. */
	buffer_append(&body, contents.data, contents.size);
	if (!reply_buffer(request, verdict == NOT_MODIFIED ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK,
			  media_type(name), &body, err))
		return false;
	reply_header(request, MHD_HTTP_HEADER_ETAG, "%s", etag);
	reply_header(request, MHD_HTTP_HEADER_CACHE_CONTROL, "no-cache");
	return true;
}

static bool send_embedded(struct request *request, const char *name, struct error *err)
{
	static const char folder[] = "web/";

	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		if (!text_starts_with(file->path, folder) ||
		    !text_equal(file->path + strlen(folder), name))
			continue;
		if (!send_tagged(request, name, file->contents, err))
			return false;
		reply_header(request, "Content-Security-Policy", "%s", content_policy);
		reply_header(request, "Referrer-Policy", "no-referrer");
		return true;
	}
	return fail(err, ERR_NOT_FOUND, "the explorer has no file '%.200s'", name);
}

static bool redirect(struct request *request, const char *location, struct error *err)
{
	AUTO_BUFFER struct buffer none = { 0 };

	if (!reply_buffer(request, MHD_HTTP_FOUND, NULL, &none, err))
		return false;
	reply_header(request, MHD_HTTP_HEADER_LOCATION, "%s", location);
	return true;
}

/* It is read for each request, so that it can be edited while the server runs. */
static bool send_home_html(struct request *request, const char *path, struct error *err)
{
	AUTO_BUFFER struct buffer page = { 0 };

	if (!request->may_block)
		return fail(err, ERR_WOULD_BLOCK, "the home page is on disk");
	if (!file_read(path, HOME_HTML_LIMIT, &page, err))
		return fail_within(err, "--home-html");
	return send_tagged(request, "index.html", buffer_bytes(&page), err);
}

static bool get_home(struct request *request, struct error *err)
{
	const struct options *options = request->server->options;

	if (options->home_redirect)
		return redirect(request, options->home_redirect, err);
	if (options->home_html)
		return send_home_html(request, options->home_html, err);
	return send_embedded(request, "index.html", err);
}

/* The page's links are relative, for the sake of path prefixes, so it must stay at the top. */
static bool get_explorer(struct request *request, struct error *err)
{
	if (text_ends_with(request->path, "/"))
		return redirect(request, "../explorer", err);
	return send_embedded(request, "index.html", err);
}

static bool get_static_file(struct request *request, struct error *err)
{
	const char *name = request_capture(request, "path");

	if (text_equal(name, "index.html"))
		return redirect(request, "../explorer", err);
	return send_embedded(request, name, err);
}

const struct route explorer_routes[] = {
	{ "GET", "/", get_home, ROUTE_PUBLIC, .label = "/" },
	{ "GET", "/index.html", get_home, ROUTE_PUBLIC, .label = "/" },
	{ "GET", "/explorer", get_explorer, ROUTE_PUBLIC, .label = "explorer" },
	{ "GET", "/explorer/{path...}", get_static_file, ROUTE_PUBLIC, .label = "explorer" },
	{ 0 },
};
