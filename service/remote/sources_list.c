#include "service/remote/sources_list.h"

#include <stdio.h>
#include <strings.h>

#include "base/deb822.h"
#include "base/log.h"
#include "base/text.h"

#define LIST_MARKS DEB822_SPACES ","

/* One entry, in either notation. No string is NULL. */
struct source_entry {
	const char *types, *urls, *suites, *components;
	const char *architectures, *added, *removed;
	const char *keys, *trusted, *check_valid_until;
};

/* Appends the words that are not among `removed` to a list with one space between its words. */
static bool add_words(char *list, size_t capacity, const char *words, const char *removed,
		      struct error *err)
{
	char word[256], other[256];

	while (text_next_word(&words, LIST_MARKS, word, sizeof word)) {
		bool is_removed = false;
		size_t used = strlen(list);

		for (const char *rest = removed;
		     text_next_word(&rest, LIST_MARKS, other, sizeof other);)
			is_removed |= text_equal(word, other);
		if (!is_removed && (size_t)snprintf(list + used, capacity - used, "%s%s",
						    used ? " " : "", word) >= capacity - used)
			return fail(err, ERR_BAD_REQUEST, "it names too many components or CPUs");
	}
	return true;
}

static bool read_options(const struct source_entry *entry, struct repository_spec *spec,
			 struct error *err)
{
	struct listing_choice *choice = &spec->choice;
	struct arch_name own = spec_own_arch();
	const char *architectures = *entry->architectures            ? entry->architectures
				    : spec->format == REPOSITORY_RPM ? "*"
								     : own.text;
	bool trusted = false, checks_expiry = true;

	if (!spec_read_flag("trusted", entry->trusted, &trusted, err) ||
	    !spec_read_flag("check-valid-until", entry->check_valid_until, &checks_expiry, err))
		return false;
	spec->trust = trusted ? TRUST_UNSIGNED : TRUST_SIGNED_INDEX;
	spec->ignores_expiry = !checks_expiry;
	return add_words(choice->components, sizeof choice->components, entry->components, "",
			 err) &&
	       add_words(choice->architectures, sizeof choice->architectures, architectures,
			 entry->removed, err) &&
	       add_words(choice->architectures, sizeof choice->architectures, entry->added,
			 entry->removed, err);
}

static bool add_suites(struct repository_specs *specs, const struct source_entry *entry,
		       struct repository_spec spec, const char *url, struct error *err)
{
	const char *suites = entry->suites;

	if (spec.format == REPOSITORY_RPM)
		return !*suites ? repository_specs_add(specs, spec, url, entry->keys, err)
				: fail(err, ERR_BAD_REQUEST,
				       "nothing may follow the URL of an rpm line");
	if (!*suites)
		return fail(err, ERR_BAD_REQUEST, "it needs a URL and a suite");
	while (text_next_word(&suites, DEB822_SPACES, spec.suite, sizeof spec.suite)) {
		if (text_ends_with(spec.suite, "/") == (*spec.choice.components != 0))
			return fail(err, ERR_BAD_REQUEST,
				    "the suite needs components, or else a slash at its end");
		if (!repository_specs_add(specs, spec, url, entry->keys, err))
			return false;
	}
	return true;
}

static bool add_entry(struct repository_specs *specs, const struct source_entry *entry,
		      struct error *err)
{
	char type[16];
	struct path url;

	if (!*entry->types || !*entry->urls)
		return fail(err, ERR_BAD_REQUEST, "it needs a type and a URL");
	for (const char *types = entry->types;
	     text_next_word(&types, DEB822_SPACES, type, sizeof type);) {
		struct repository_spec spec = { text_equal(type, "rpm") ? REPOSITORY_RPM
									: REPOSITORY_APT,
						.choice.sources = text_equal(type, "deb-src") };

		if (!text_lists_word("deb deb-src rpm", type))
			return fail(err, ERR_BAD_REQUEST, "its type must be deb, deb-src or rpm");
		if (!read_options(entry, &spec, err))
			return false;
		/* Debian's installer leaves a line for its own medium. */
		for (const char *urls = entry->urls;
		     text_next_word(&urls, DEB822_SPACES, url.text, sizeof url.text);)
			if (!text_starts_with(url.text, "cdrom:") &&
			    !add_suites(specs, entry, spec, url.text, err))
				return false;
	}
	return true;
}

static bool read_option(char *option, struct source_entry *entry, struct error *err)
{
	const struct {
		const char *name, **value;
	} known[] = {
		{ "arch", &entry->architectures },
		{ "arch+", &entry->added },
		{ "arch-", &entry->removed },
		{ "signed-by", &entry->keys },
		{ "gpgkey", &entry->keys },
		{ "trusted", &entry->trusted },
		{ "check-valid-until", &entry->check_valid_until },
	};
	const char *name = strsep(&option, "=");

	if (!option)
		return fail(err, ERR_BAD_REQUEST, "each option must be NAME=VALUE");
	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (strcasecmp(name, known[i].name) == 0) {
			*known[i].value = option;
			return true;
		}
	log_line(LOG_WARNING, "the repository option '%.40s' has no meaning for relinfod", name);
	return true;
}

static bool read_line(struct repository_specs *specs, char *line, struct error *err)
{
	struct source_entry entry = { "", "", "", "", "", "", "", "", "", "" };
	char *rest;

	*strchrnul(line, '#') = 0;
	entry.types = strtok_r(line, DEB822_SPACES, &rest);
	if (!entry.types)
		return true;
	rest += strspn(rest, DEB822_SPACES);
	if (*rest == '[') {
		char *options = strsep(&rest, "]") + 1, *more;

		if (!rest)
			return fail(err, ERR_BAD_REQUEST, "its options lack their closing bracket");
		for (char *option; (option = strtok_r(TAKE(options), DEB822_SPACES, &more));)
			if (!read_option(option, &entry, err))
				return false;
	}
	entry.urls = strtok_r(rest, DEB822_SPACES, &rest) ?: "";
	entry.suites = strtok_r(NULL, DEB822_SPACES, &rest) ?: "";
	entry.components = rest;
	return add_entry(specs, &entry, err);
}

bool sources_read_lines(struct repository_specs *specs, const char *text, struct error *err)
{
	AUTO_FREE char *copy = strdup(text);
	char *rest = copy;

	for (unsigned number = 1; rest; number++)
		if (!read_line(specs, strsep(&rest, "\n"), err))
			return strchr(text, '\n') && fail_within(err, "line %u", number);
	return copy || fail_no_memory(err);
}

bool sources_read_deb822(struct repository_specs *specs, const char *text, struct error *err)
{
	struct bytes_reader in = bytes_reader_over(BYTES_OF_TEXT(text));
	SCOPED(deb822_fini) struct deb822 file = { &in.reader };

	for (unsigned number = 1; deb822_next(&file, err); number++) {
		struct source_entry entry = {
			deb822_get(&file, "Types"),
			deb822_get(&file, "URIs"),
			deb822_get(&file, "Suites"),
			deb822_get(&file, "Components"),
			deb822_get(&file, "Architectures"),
			deb822_get(&file, "Architectures-Add"),
			deb822_get(&file, "Architectures-Remove"),
			deb822_get(&file, "Signed-By"),
			deb822_get(&file, "Trusted"),
			deb822_get(&file, "Check-Valid-Until"),
		};
		bool enabled = true;

		if (!deb822_has_paragraph(&file))
			return true;
		if (!spec_read_flag("Enabled", deb822_get(&file, "Enabled"), &enabled, err) ||
		    (enabled && !add_entry(specs, &entry, err)))
			return fail_within(err, "entry %u", number);
	}
	return false;
}
