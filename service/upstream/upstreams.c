#include "service/upstream/upstreams.h"

#include "base/text.h"
#include "relocator/view.h"

#define SEPARATORS " \t\n"

static size_t length_without_view(const char *url)
{
	const char *last = text_base_name(url), *host = strstr(url, "://");
	enum view view;

	return last > (host ? host + strlen("://") : url) && view_parse(last, &view)
		       ? (size_t)(last - 1 - url)
		       : strlen(url);
}

static bool add_upstream(struct upstream_array *upstreams, const char *word, size_t length,
			 struct error *err)
{
	while (length > 1 && word[length - 1] == '/')
		length--;

	AUTO_FREE char *url = strndup(word, length);
	struct upstream *added = url ? array_extend(upstreams, 1) : NULL;
	if (!added)
		return fail_no_memory(err);
	added->base_length = length_without_view(url);
	added->url = TAKE(url);
	atomic_init(&added->has_views, false);
	return true;
}

bool upstreams_init(struct upstream_array *upstreams, const char *urls, struct error *err)
{
	*upstreams = (struct upstream_array){ 0 };
	while (*(urls += strspn(urls, SEPARATORS))) {
		size_t length = strcspn(urls, SEPARATORS);

		if (!text_starts_with(urls, "ima:") && !add_upstream(upstreams, urls, length, err))
			return false;
		urls += length;
	}
	return true;
}

void upstreams_fini(struct upstream_array *upstreams)
{
	ARRAY_FOREACH(upstream, upstreams)
		free(upstream->url);
	array_fini(upstreams);
}

struct upstream *upstreams_find(const struct upstream_array *upstreams, const char *url)
{
	struct upstream *best = NULL;

	ARRAY_FOREACH(upstream, upstreams) {
		if (strncmp(url, upstream->url, upstream->base_length) == 0 &&
		    url[upstream->base_length] == '/' &&
		    (!best || upstream->base_length > best->base_length))
			best = upstream;
	}
	return best;
}

void upstreams_format(const struct upstream_array *upstreams, const struct upstream *only,
		      bool force_original, struct buffer *urls)
{
	ARRAY_FOREACH(upstream, upstreams) {
		if (only && upstream != only)
			continue;
		if (force_original || upstream->has_views)
			buffer_printf(urls, "%.*s/%s ", (int)upstream->base_length, upstream->url,
				      view_name(VIEW_ORIGINAL));
		else
			buffer_printf(urls, "%s ", upstream->url);
	}
}
