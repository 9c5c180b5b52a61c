#include "indexer/repository/package_names.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"

struct affix {
	const char *text;
	enum package_role role;
};

static const struct affix deb_prefixes[] = {
	{ "linux-image-", PACKAGE_CODE },      { "linux-image-unsigned-", PACKAGE_UNSIGNED_CODE },
	{ "linux-binary-", PACKAGE_CODE },     { "linux-binary-unsigned-", PACKAGE_UNSIGNED_CODE },
	{ "linux-modules-", PACKAGE_MODULES }, { "linux-modules-extra-", PACKAGE_MODULES },
	{ "linux-source-", PACKAGE_SOURCES },  { 0 },
};

static const struct affix deb_suffixes[] = {
	{ "-dbg", PACKAGE_DEBUG },
	{ "-dbgsym", PACKAGE_DEBUG },
	{ "-unsigned", PACKAGE_UNSIGNED_CODE },
	{ 0 },
};

static const struct affix rpm_suffixes[] = {
	{ "-debuginfo", PACKAGE_DEBUG },
	{ "-debugsource", PACKAGE_SOURCES },
	{ 0 },
};

/* The parts that an rpm kernel is split into. */
static const struct affix rpm_kernel_suffixes[] = {
	{ "-modules-core", PACKAGE_MODULES },
	{ "-modules-extra", PACKAGE_MODULES },
	{ "-modules-internal", PACKAGE_MODULES },
	{ "-modules-partner", PACKAGE_MODULES },
	{ "-modules", PACKAGE_MODULES },
	{ "-extra", PACKAGE_MODULES },
	{ "-optional", PACKAGE_MODULES },
	{ "-core", PACKAGE_CODE },
	{ 0 },
};

/* Words after "kernel-" in the names of packages that hold no kernel. */
#define NO_KERNEL "tools devel headers selftests bootwrapper livepatch kvm uki base doc source obs"

/* Takes the first suffix that fits off the stem, and takes its role. */
static bool strip_suffix(struct package_meaning *meaning, const struct affix *suffixes)
{
	for (; suffixes->text; suffixes++)
		if (text_ends_with(meaning->stem, suffixes->text)) {
			meaning->stem[strlen(meaning->stem) - strlen(suffixes->text)] = 0;
			meaning->role = suffixes->role;
			return true;
		}
	return false;
}

/* What follows the version and any ABI number: 6.1.0-50-cloud-amd64, 6.12.9+deb13-amd64. */
static const char *flavour_of(const char *release)
{
	const char *first = strchr(release, '-'), *second = first ? strchr(first + 1, '-') : NULL;

	if (!first)
		return "";

	const char *word = first + 1 + (text_starts_with(first + 1, "rc") ? 2 : 0);
	size_t digits = strspn(word, DIGITS);
	return second && digits && strchr("-.", word[digits]) ? second + 1 : first + 1;
}

struct package_meaning deb_meaning(const char *name)
{
	struct package_meaning meaning = { PACKAGE_CODE };
	const struct affix *prefix = deb_prefixes;

	while (prefix->text && !(text_starts_with(name, prefix->text) &&
				 isdigit((uint8_t)name[strlen(prefix->text)])))
		prefix++;
	meaning.is_of_kernel = prefix->text && !text_ends_with(name, "-signed-template");
	if (meaning.is_of_kernel) {
		meaning.role = prefix->role;
		name += strlen(prefix->text);
	}
	TEXT_SET(meaning.stem, name);
	strip_suffix(&meaning, deb_suffixes);
	if (meaning.is_of_kernel && meaning.role != PACKAGE_SOURCES) {
		TEXT_SET(meaning.release, meaning.stem);
		TEXT_SET(meaning.flavour, flavour_of(meaning.stem));
	}
	return meaning;
}

static bool names_a_kernel(const char *stem)
{
	char word[32];

	if (!text_equal(stem, "kernel") && !text_starts_with(stem, "kernel-"))
		return false;
	while (text_next_word(&stem, "-", word, sizeof word))
		if (text_lists_word(NO_KERNEL, word))
			return false;
	return true;
}

struct package_meaning rpm_meaning(const char *name, const char *version, const char *arch,
				   const char *uname)
{
	struct package_meaning meaning = { PACKAGE_CODE };

	TEXT_SET(meaning.stem, name);
	if (text_equal(arch, "src") || text_equal(arch, "nosrc") ||
	    strstr(name, "-debuginfo-common")) {
		meaning.role = PACKAGE_SOURCES;
		meaning.is_of_kernel = text_starts_with(name, "kernel-") && !strstr(arch, "src");
		return meaning;
	}

	bool is_for_debugging = strip_suffix(&meaning, rpm_suffixes);
	meaning.is_of_kernel = (is_for_debugging || *uname) && names_a_kernel(meaning.stem);
	if (!meaning.is_of_kernel || meaning.role == PACKAGE_SOURCES)
		return meaning;
	if (strip_suffix(&meaning, rpm_kernel_suffixes) && is_for_debugging)
		meaning.role = PACKAGE_DEBUG;

	const char *flavour = strchr(meaning.stem, '-') ? strchr(meaning.stem, '-') + 1 : "";
	TEXT_SET(meaning.flavour, flavour);
	/* Debug packages do not say. This is the rule of Fedora and its kin. */
	if (*uname)
		TEXT_SET(meaning.release, uname);
	else
		snprintf(meaning.release, sizeof meaning.release, "%.70s.%.16s%s%.32s", version,
			 arch, *flavour ? "+" : "", flavour);
	return meaning;
}

void meaning_apply(const struct package_meaning *meaning, const char *build_version,
		   struct path *build, struct listing_entry *entry)
{
	snprintf(build->text, sizeof build->text, "%s %.255s %.32s", meaning->stem, build_version,
		 entry->arch);
	entry->build = build->text;
	entry->release = meaning->release;
	entry->flavour = meaning->flavour;
	entry->facts.role = (uint8_t)meaning->role;
}
