#include "worker/jobs/http_get.h"

#include <inttypes.h>
#include <strings.h>
#include <time.h>

#include "base/text.h"

enum {
	REDIRECTS_MAX = 20,
	RECEIVE_BUFFER_SIZE = 256 << 10,
	/* libcurl's own limit cannot be turned off, and the job keeps time by itself. */
	CONNECT_SECONDS = 24 * 3600,
};

static char *part_of(CURLU *url, CURLUPart part, unsigned flags)
{
	char *text = NULL;

	curl_url_get(url, part, &text, flags);
	return text;
}

static bool has_scheme(CURLU *url, const char *wanted)
{
	AUTO(curl_free) char *scheme = part_of(url, CURLUPART_SCHEME, 0);

	return scheme && text_equal(scheme, wanted);
}

static bool is_same_origin(CURLU *a, CURLU *b)
{
	static const CURLUPart parts[] = { CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT };

	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		AUTO(curl_free) char *of_a = part_of(a, parts[i], CURLU_DEFAULT_PORT);
		AUTO(curl_free) char *of_b = part_of(b, parts[i], CURLU_DEFAULT_PORT);

		if (!of_a || !of_b || strcasecmp(of_a, of_b) != 0)
			return false;
	}
	return true;
}

static bool parse_url(const char *text, CURLU **url, struct error *err)
{
	*url = curl_url();
	if (!*url)
		return fail_no_memory(err);

	CURLUcode code = curl_url_set(*url, CURLUPART_URL, text,
				      CURLU_GUESS_SCHEME | CURLU_NON_SUPPORT_SCHEME);
	return !code || fail(err, ERR_BUSY, "malformed URL: %s", curl_url_strerror(code));
}

bool http_get_init(struct http_get *get, const char *url, struct error *err)
{
	if (!parse_url(url, &get->first, err))
		return false;
	get->user = part_of(get->first, CURLUPART_USER, CURLU_URLDECODE);
	get->password = part_of(get->first, CURLUPART_PASSWORD, CURLU_URLDECODE);
	curl_url_set(get->first, CURLUPART_USER, NULL, 0);
	curl_url_set(get->first, CURLUPART_PASSWORD, NULL, 0);
	get->url = part_of(get->first, CURLUPART_URL, 0);
	return get->url || fail_no_memory(err);
}

void http_get_fini(struct http_get *get)
{
	curl_easy_cleanup(get->easy);
	curl_slist_free_all(get->headers);
	curl_url_cleanup(get->first);
	curl_free(get->user);
	curl_free(get->password);
	curl_free(get->url);
}

char *http_get_local_path(const struct http_get *get)
{
	return has_scheme(get->first, "file") ? part_of(get->first, CURLUPART_PATH, CURLU_URLDECODE)
					      : NULL;
}

static void format_conditions(const struct download_job *job, struct buffer *lines)
{
	time_t modified = (time_t)job->unless.modified;
	char date[64];
	struct tm parts;

	if (*job->unless.etag)
		buffer_printf(lines, "If-None-Match: %s\n", job->unless.etag);
	if (modified && gmtime_r(&modified, &parts) &&
	    strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S GMT", &parts))
		buffer_printf(lines, "If-Modified-Since: %s\n", date);
	if (job->size)
		buffer_printf(lines, "Range: bytes=%" PRIu64 "-%" PRIu64 "\n", job->offset,
			      job->offset + job->size - 1);
	else if (job->offset)
		buffer_printf(lines, "Range: bytes=%" PRIu64 "-\n", job->offset);
}

static bool set_headers(struct http_get *get, const struct http_options *options, bool is_trusted)
{
	AUTO_BUFFER struct buffer lines = { 0 };

	buffer_printf(&lines, "%s\n%s\n", options->headers,
		      is_trusted ? options->private_headers : "");
	format_conditions(options->job, &lines);
	if (lines.failed)
		return false;
	curl_slist_free_all(TAKE(get->headers));
	for (char *rest = (char *)lines.data, *line; (line = strsep(&rest, "\r\n"));) {
		if (!*line)
			continue;

		struct curl_slist *longer = curl_slist_append(get->headers, line);
		if (!longer)
			return false;
		get->headers = longer;
	}
	return !curl_easy_setopt(get->easy, CURLOPT_HTTPHEADER, get->headers);
}

static bool set_credentials(const struct http_get *get, const char *given)
{
	if (*given)
		return !curl_easy_setopt(get->easy, CURLOPT_USERPWD, given);
	if (get->user)
		return !curl_easy_setopt(get->easy, CURLOPT_USERNAME, get->user) &&
		       !curl_easy_setopt(get->easy, CURLOPT_PASSWORD, get->password);
	return !curl_easy_setopt(get->easy, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL) &&
	       !curl_easy_setopt(get->easy, CURLOPT_NETRC_FILE, getenv("NETRC"));
}

static bool set_basics(struct http_get *get, const struct download_job *job)
{
	const char *authorities = getenv("SSL_CERT_FILE");
	CURL *easy = get->easy;

	return !curl_easy_setopt(easy, CURLOPT_URL, get->url) &&
	       !curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https") &&
	       !curl_easy_setopt(easy, CURLOPT_USERAGENT, "relinfod/" PACKAGE_VERSION) &&
	       !curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, get->fault) &&
	       !curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L) &&
	       /* Dropping a request does not wait for its name to be resolved. */
	       !curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L) &&
	       !curl_easy_setopt(easy, CURLOPT_FILETIME, 1L) &&
	       !curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS) &&
	       !curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)RECEIVE_BUFFER_SIZE) &&
	       !curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, job->decode ? "" : NULL) &&
	       (!job->is_post || !curl_easy_setopt(easy, CURLOPT_POSTFIELDS, "")) &&
	       (!authorities || !*authorities ||
		!curl_easy_setopt(easy, CURLOPT_CAINFO, authorities));
}

bool http_get_prepare(struct http_get *get, const struct http_options *options,
		      const char *location, struct error *err)
{
	AUTO(curl_url_cleanup) CURLU *url = NULL;

	if (!parse_url(location ?: get->url, &url, err))
		return false;
	if (!has_scheme(url, "http") && !has_scheme(url, "https"))
		return fail(err, ERR_BUSY,
			    location ? "a redirect leads to a URL that is not http or https"
				     : "the URL is not http, https or file");
	if (location && ++get->redirects > REDIRECTS_MAX)
		return fail(err, ERR_BUSY, "more than %d redirects", REDIRECTS_MAX);

	bool is_trusted = is_same_origin(url, get->first);
	curl_url_set(url, CURLUPART_USER, NULL, 0);
	curl_url_set(url, CURLUPART_PASSWORD, NULL, 0);
	curl_free(get->url);
	get->url = part_of(url, CURLUPART_URL, 0);
	curl_easy_cleanup(get->easy);
	get->easy = curl_easy_init();
	return (get->url && get->easy && set_basics(get, options->job) &&
		set_headers(get, options, is_trusted) &&
		(!is_trusted || set_credentials(get, options->credentials))) ||
	       fail(err, ERR_BUSY, "libcurl cannot set up the request");
}

const char *http_get_header(const struct http_get *get, const char *name)
{
	struct curl_header *header;

	return curl_easy_header(get->easy, name, 0, CURLH_HEADER, -1, &header) ? "" : header->value;
}

const char *http_get_fault(const struct http_get *get, CURLcode code)
{
	/* libcurl quotes a proxy's URL whole, if it cannot use it. */
	return *get->fault && !strchr(get->fault, '@') ? get->fault : curl_easy_strerror(code);
}
