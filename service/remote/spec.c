#include "service/remote/spec.h"

#include <inttypes.h>
#include <strings.h>
#include <sys/utsname.h>

#include "base/key_map.h"
#include "base/text.h"
#include "worker/pool/download.h"

#define MIRROR_PREFIX "mirror+"

void repository_specs_fini(struct repository_specs *specs)
{
	ARRAY_FOREACH(spec, &specs->list) {
		free(spec->urls);
		free(spec->keys);
	}
	array_fini(&specs->list);
	array_fini(&specs->logins);
}

static bool has_scheme(const char *url, const char *scheme)
{
	return strncasecmp(url, scheme, strlen(scheme)) == 0;
}

static bool append_url(struct repository_specs *specs, const char *url, struct buffer *urls,
		       struct error *err)
{
	struct path clean = url_without_credentials(url);
	size_t length = strlen(clean.text);

	if (!has_scheme(url, "http://") && !has_scheme(url, "https://") &&
	    !has_scheme(url, "file:/"))
		return fail(err, ERR_BAD_REQUEST, "'%.200s' is no http, https or file URL",
			    clean.text);
	while (clean.text[length - 1] == '/')
		length--;
	buffer_printf(urls, "%s%.*s", urls->size ? " " : "", (int)length, clean.text);
	return logins_add_from_url(&specs->logins, url, err);
}

static bool is_known(const struct repository_specs *specs, const struct repository_spec *spec)
{
	AUTO_BUFFER struct buffer name = { 0 }, other = { 0 };

	repository_spec_name(spec, &name);
	ARRAY_FOREACH(each, &specs->list) {
		buffer_truncate(&other, 0);
		repository_spec_name(each, &other);
		if (!name.failed && text_equal(buffer_text(&name), buffer_text(&other)))
			return true;
	}
	return false;
}

bool repository_specs_add(struct repository_specs *specs, struct repository_spec spec,
			  const char *urls, const char *keys, struct error *err)
{
	AUTO_BUFFER struct buffer clean = { 0 };
	AUTO_FREE char *own_keys = strdup(keys);
	struct path url;

	if (text_starts_with(urls, MIRROR_PREFIX)) {
		urls += strlen(MIRROR_PREFIX);
		spec.lists_mirrors = true;
	}
	while (text_next_word(&urls, " \t\r\n", url.text, sizeof url.text))
		if (!append_url(specs, url.text, &clean, err))
			return false;
	if (!own_keys || clean.failed)
		return fail_no_memory(err);
	if (!clean.size)
		return fail(err, ERR_BAD_REQUEST, "it has no URL");
	spec.urls = (char *)clean.data;
	spec.keys = own_keys;
	if (is_known(specs, &spec))
		return true;
	if (!array_add(&specs->list, err, spec))
		return false;
	clean = (struct buffer){ 0 };
	own_keys = NULL;
	return true;
}

void repository_spec_name(const struct repository_spec *spec, struct buffer *name)
{
	buffer_printf(name, "%d %d %d %d %" PRIx64 " [%s] %s %s %s", spec->format,
		      spec->choice.sources, spec->trust, spec->ignores_expiry,
		      hash_text(0, spec->keys), spec->choice.architectures, spec->urls, spec->suite,
		      spec->choice.components);
}

struct arch_name spec_own_arch(void)
{
	struct utsname system = { 0 };

	uname(&system);
	return arch_name_from(system.machine);
}

bool spec_read_flag(const char *name, const char *text, bool *value, struct error *err)
{
	static const char *const words[] = { "no", "yes", "false", "true", "0", "1", "off", "on" };

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (strcasecmp(text, words[i]) == 0) {
			*value = i % 2;
			return true;
		}
	return !*text ||
	       fail(err, ERR_BAD_REQUEST, "%s: '%.40s' is neither yes nor no", name, text);
}
