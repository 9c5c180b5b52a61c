#include "service/upstream/upstreams.h"

#include <ctype.h>
#include <math.h>

#include "base/text.h"
#include "relocator/view.h"
#include "worker/pool/download.h"

#define SEPARATORS " \t\r\n"
#define IMA_IGNORE "ima:ignore"

static size_t length_without_view(const char *url)
{
	const char *last = text_base_name(url), *host = strstr(url, "://");
	enum view view;

	return last > (host ? host + strlen("://") : url) && view_parse(last, &view)
		       ? (size_t)(last - 1 - url)
		       : strlen(url);
}

static bool add_upstream(struct upstream_array *upstreams, const char *word, struct error *err)
{
	size_t length = strlen(word);

	while (length > 1 && word[length - 1] == '/')
		length--;

	AUTO_FREE char *url = strndup(word, length);
	if (!url)
		return fail_no_memory(err);
	ARRAY_FOREACH(earlier, upstreams)
		if (text_equal(earlier->url, url))
			return true;

	struct upstream *added = array_extend(upstreams, 1);
	if (!added)
		return fail_no_memory(err);
	*added = (struct upstream){ .base_length = length_without_view(url) };
	added->url = TAKE(url);
	if (text_starts_with(added->url, "file:")) {
		added->api = API_ABSENT;
		added->next_probe = INFINITY;
	}
	return true;
}

bool upstreams_init(struct upstream_array *upstreams, const char *urls, struct error *err)
{
	AUTO_FREE char *words = strdup(urls);
	const char *policy = IMA_IGNORE;

	*upstreams = (struct upstream_array){ 0 };
	if (!words)
		return fail_no_memory(err);
	for (char *rest = words, *word; (word = strsep(&rest, SEPARATORS));) {
		/* Not a URL whose user is called ima. */
		if (text_starts_with(word, "ima:") && !strchr(word, '@'))
			policy = word;
		else if (*word && !text_equal(policy, IMA_IGNORE))
			return fail(
				err, ERR_UNSUPPORTED,
				"DEBUGINFOD_URLS has %.40s before %.200s, but relinfod checks no "
				"IMA signatures; to take that server's files unchecked, "
				"write " IMA_IGNORE " instead",
				policy, url_without_credentials(word).text);
		else if (*word && !add_upstream(upstreams, word, err))
			return false;
	}
	return true;
}

void upstreams_fini(struct upstream_array *upstreams)
{
	ARRAY_FOREACH(upstream, upstreams)
		free(upstream->url);
	array_fini(upstreams);
}

static void append_escaped(struct buffer *url, const char *text, const char *also_plain)
{
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		bool is_plain = isalnum(*c) || strchr("-._~", *c) || strchr(also_plain, *c);

		buffer_printf(url, is_plain ? "%c" : "%%%02X", *c);
	}
}

void url_append_argument(struct buffer *url, const char *name, const char *value)
{
	if (!value || !*value)
		return;
	buffer_printf(url, "%c%s=", strchr(buffer_text(url), '?') ? '&' : '?', name);
	append_escaped(url, value, "");
}

void upstream_append_file_url(const struct upstream *server, const struct remote_name *name,
			      bool force_original, struct buffer *urls)
{
	static const char *const kinds[] = { [REMOTE_DEBUGINFO] = "debuginfo",
					     [REMOTE_EXECUTABLE] = "executable",
					     [REMOTE_SOURCE] = "source" };

	if (force_original || server->has_views)
		buffer_printf(urls, "%.*s/%s", (int)server->base_length, server->url,
			      view_name(VIEW_ORIGINAL));
	else
		buffer_append_text(urls, server->url);
	buffer_printf(urls, "/buildid/%s/%s", build_id_format(&name->id).text, kinds[name->kind]);
	append_escaped(urls, name->source.text, "/");
	buffer_append(urls, "", 1);
}

void upstream_append_search_url(const struct upstream *server, const char *key, const char *value,
				struct buffer *urls)
{
	buffer_printf(urls, "%s/metadata?key=", server->url);
	append_escaped(urls, key, "");
	buffer_append_text(urls, "&value=");
	append_escaped(urls, value, "");
	buffer_append(urls, "", 1);
}
