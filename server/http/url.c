#include "server/http/url.h"

#include <strings.h>

#include "base/text.h"

void parameters_fini(struct parameter_array *parameters)
{
	ARRAY_FOREACH(each, parameters) {
		free(each->name);
		free(each->value);
	}
	array_fini(parameters);
}

/* A % that starts no escape stands for itself, as it does for other servers. */
static bool percent_decode(char *text, struct error *err)
{
	char *to = text;

	for (const char *from = text; *from; from++, to++) {
		*to = *from;
		if (*from == '%' && text_to_bytes(from + 1, to, 1))
			from += 2;
		if (!*to)
			return fail(err, ERR_BAD_REQUEST, "the URL holds %%00");
	}
	*to = 0;
	return true;
}

static bool parameters_add_encoded(struct parameter_array *parameters, struct bytes name,
				   struct bytes value, struct error *err)
{
	struct parameter *added = array_extend(parameters, 1);

	if (!added)
		return fail_no_memory(err);
	added->name = strndup((const char *)name.data, name.size);
	added->value = strndup((const char *)value.data, value.size);
	if (!added->name || !added->value)
		return fail_no_memory(err);
	return percent_decode(added->name, err) && percent_decode(added->value, err);
}

/* Where "(builder@host)" or "#1 SMP" starts, as a form sends them; or NULL. */
static char *find_rest_of_banner(char *text)
{
	for (; (text = strchr(text, ' ')); text++)
		if (text[1] == '(' || text_starts_with(text, " %28") ||
		    text_starts_with(text, " %23"))
			return text;
	return NULL;
}

/*
 * A release has no spaces, and is often sent unescaped, as $(uname -r) gives it. A form sends the
 * spaces of a banner as + too, but then it escapes those of the release.
 */
static void restore_plus_signs(char *encoded)
{
	static const char opening[] = "Linux version ";
	char *banner = strstr(encoded, opening);
	char *release = banner ? banner + strlen(opening) : encoded;

	if (strcasestr(encoded, "%2B"))
		return;
	release += strspn(release, " ");

	char *end = find_rest_of_banner(release);
	/* Three words or more are prose, and the first of them is the release. */
	if (banner && !end && strchr(release, ' ') != strrchr(release, ' '))
		return;
	for (char *c = release; *c && c != end; c++)
		if (*c == ' ')
			*c = '+';
}

bool parameters_add_argument(struct parameter_array *parameters, const char *name,
			     const char *value, struct error *err)
{
	AUTO_FREE char *encoded = strdup(value);

	if (!encoded)
		return fail_no_memory(err);
	if (text_lists_word("release near from to", name))
		restore_plus_signs(encoded);
	return parameters_add_encoded(parameters, BYTES_OF_TEXT(name), BYTES_OF_TEXT(encoded), err);
}

/* With `captures`, the path is known to match, and false means that `err` has been filled. */
static bool match(const char *pattern, const char *path, struct parameter_array *captures,
		  struct error *err)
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
			if (captures &&
			    !parameters_add_encoded(captures, name, BYTES(path, length), err))
				return false;
		} else if (wanted != length || memcmp(pattern, path, length) != 0) {
			return false;
		}
		pattern += wanted;
		path += length;
	}
}

const char *parameters_find(const struct parameter_array *parameters, const char *name)
{
	ARRAY_FOREACH(each, parameters)
		if (text_equal(each->name, name))
			return each->value;
	return NULL;
}

const char *url_path_of_target(const char *target)
{
	if (strncasecmp(target, "http://", strlen("http://")) != 0 &&
	    strncasecmp(target, "https://", strlen("https://")) != 0)
		return target;
	return strchr(strchr(target, '/') + 2, '/') ?: "/";
}

bool url_matches(const char *pattern, const char *path)
{
	return match(pattern, path, NULL, NULL);
}

bool url_capture(const char *pattern, const char *path, struct parameter_array *captures,
		 struct error *err)
{
	return match(pattern, path, captures, err);
}
