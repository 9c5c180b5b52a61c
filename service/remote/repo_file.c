#include "service/remote/repo_file.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "base/deb822.h"
#include "base/text.h"
#include "worker/pool/download.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* The strings lie in a copy of the file. A setting with an empty key starts its section. */
struct setting {
	const char *section, *key, *value;
};
DEFINE_ARRAY(setting);

static char *trimmed(char *text)
{
	text += strspn(text, DEB822_SPACES);
	for (char *end = strchr(text, 0); end > text && isspace((uint8_t)end[-1]);)
		*--end = 0;
	return text;
}

/* Cuts off a line, with the indented ones that continue it. */
static char *take_line(char **rest, unsigned *number)
{
	char *line = *rest, *end = strchrnul(line, '\n');
	bool is_setting = isalpha((uint8_t)*line);

	for (++*number; is_setting && *end && isblank((uint8_t)end[1]); ++*number)
		end = strchrnul(end + 1, '\n');
	*rest = *end ? end + 1 : NULL;
	*end = 0;
	return trimmed(line);
}

static bool read_settings(char *text, struct setting_array *settings, struct error *err)
{
	const char *section = NULL;

	for (unsigned number = 0; text;) {
		char *line = take_line(&text, &number);

		if (!*line || *line == '#' || *line == ';')
			continue;
		if (*line == '[' && text_ends_with(line, "]")) {
			section = strsep(&line, "]") + 1;
			array_push(settings, (struct setting){ section, "", "" });
			continue;
		}

		char *key = strsep(&line, "=");
		if (!line || !section)
			return fail(err, ERR_BAD_REQUEST,
				    "line %u is neither a [section] nor a KEY=VALUE within one",
				    number);
		array_push(settings, (struct setting){ section, trimmed(key), trimmed(line) });
	}
	return array_check(settings, err);
}

/* NULL if it is not set. */
static const char *value_of(const struct setting_array *settings, const char *section,
			    const char *key)
{
	const char *value = NULL;

	ARRAY_FOREACH(each, settings)
		if (text_equal(each->section, section) && strcasecmp(each->key, key) == 0)
			value = each->value;
	return value;
}

/* On a machine that dnf or zypper manages, the major version of its system. */
static bool append_release(struct buffer *out)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct error ignored;

	if ((access("/etc/dnf", F_OK) != 0 && access("/etc/zypp", F_OK) != 0) ||
	    !file_read("/etc/os-release", MIB, &text, &ignored))
		return false;

	const char *rest = strstr(buffer_text(&text), "\nVERSION_ID");
	char version[32];
	if (!rest || !(rest = strchr(rest, '=')) ||
	    !text_next_word(&rest, access("/etc/dnf", F_OK) == 0 ? "=\"\n." : "=\"\n", version,
			    sizeof version))
		return false;
	buffer_append_text(out, version);
	return true;
}

static bool append_variable(const char *name, struct buffer *out, struct error *err)
{
	AUTO_BUFFER struct buffer text = { 0 };
	char variable[100], file[100];

	snprintf(variable, sizeof variable, "DNF_VAR_%s", name);
	snprintf(file, sizeof file, "/etc/dnf/vars/%s", name);

	const char *given = getenv(variable);
	if (given)
		buffer_append_text(out, given);
	else if (file_read(file, MIB, &text, err))
		buffer_append(out, buffer_text(&text), strcspn(buffer_text(&text), DEB822_SPACES));
	else if (text_lists_word("basearch arch", name))
		buffer_append_text(out, spec_own_arch().text);
	else if (!text_equal(name, "releasever") || !append_release(out))
		return fail(err, ERR_BAD_REQUEST, "$%s has no value: set %s", name, variable);
	return true;
}

/* Puts values for $NAME and ${NAME}. */
static bool expand(const char *text, struct buffer *out, struct error *err)
{
	for (const char *mark; (mark = strchr(text, '$'));) {
		bool is_braced = mark[1] == '{';
		const char *start = mark + 1 + is_braced,
			   *end = start + strspn(start, NAME_CHARACTERS);
		char name[64];

		buffer_append(out, text, (size_t)(mark - text));
		text_copy(name, sizeof name, start, (size_t)(end - start));
		if (!append_variable(name, out, err))
			return false;
		text = end + (is_braced && *end == '}');
	}
	buffer_append_text(out, text);
	return buffer_check(out, err);
}

static bool is_enabled(const struct setting_array *settings, const char *section, bool *enabled,
		       struct error *err)
{
	*enabled = value_of(settings, section, "") && !text_equal(section, "main");
	return spec_read_flag("enabled", value_of(settings, section, "enabled") ?: "", enabled,
			      err);
}

static bool is_wanted(const struct setting_array *settings, const char *section, bool *wanted,
		      struct error *err)
{
	static const char *const endings[][2] = { { "-debuginfo", "" },
						  { "-debug-rpms", "-rpms" },
						  { "-debug", "" } };
	char other[256];

	if (!is_enabled(settings, section, wanted, err))
		return false;
	for (size_t i = 0; i < COUNT_OF(endings) && !*wanted; i++) {
		if (!text_ends_with(section, endings[i][0]))
			continue;
		snprintf(other, sizeof other, "%.*s%s",
			 (int)(strlen(section) - strlen(endings[i][0])), section, endings[i][1]);
		return is_enabled(settings, other, wanted, err);
	}
	return true;
}

static bool add_section(struct repository_specs *specs, const struct setting_array *settings,
			const char *section, struct error *err)
{
	const char *base = value_of(settings, section, "baseurl");
	const char *mirrors = value_of(settings, section, "metalink")
				      ?: value_of(settings, section, "mirrorlist");
	const char *user = value_of(settings, section, "username");
	struct repository_spec spec = { REPOSITORY_RPM, .lists_mirrors = !base,
					.choice.architectures = "*" };
	AUTO_BUFFER struct buffer urls = { 0 }, keys = { 0 };
	bool checks_packages = true, checks_index = false;
	struct path url;

	if (!spec_read_flag("gpgcheck", value_of(settings, section, "gpgcheck") ?: "",
			    &checks_packages, err) ||
	    !spec_read_flag("repo_gpgcheck", value_of(settings, section, "repo_gpgcheck") ?: "",
			    &checks_index, err) ||
	    !expand(base ?: mirrors ?: "", &urls, err) ||
	    !expand(value_of(settings, section, "gpgkey") ?: "", &keys, err))
		return false;
	/* Commas too set the URLs of a baseurl apart. */
	for (size_t i = 0; base && i < urls.size; i++)
		urls.data[i] = urls.data[i] == ',' ? ' ' : urls.data[i];
	spec.trust = checks_index      ? TRUST_SIGNED_INDEX
		     : checks_packages ? TRUST_SIGNED_INDEX_OR_PACKAGES
				       : TRUST_UNSIGNED;
	for (const char *rest = buffer_text(&urls);
	     user && text_next_word(&rest, DEB822_SPACES, url.text, sizeof url.text);)
		if (!logins_add(&specs->logins, url_without_credentials(url.text).text, user,
				value_of(settings, section, "password") ?: "", err))
			return false;
	return repository_specs_add(specs, spec, buffer_text(&urls), buffer_text(&keys), err);
}

bool repo_file_read(struct repository_specs *specs, const char *text, struct error *err)
{
	AUTO_ARRAY struct setting_array settings = { 0 };
	AUTO_FREE char *copy = strdup(text);

	if (!copy)
		return fail_no_memory(err);
	if (!read_settings(copy, &settings, err))
		return false;
	ARRAY_FOREACH(each, &settings) {
		bool wanted = false;

		if (!*each->key && (!is_wanted(&settings, each->section, &wanted, err) ||
				    (wanted && !add_section(specs, &settings, each->section, err))))
			return fail_within(err, "[%.100s]", each->section);
	}
	return true;
}
