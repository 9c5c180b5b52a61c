#include <stdio.h>

#include "base/deb822.h"
#include "base/text.h"
#include "indexer/repository/apt.h"
#include "indexer/repository/package_names.h"

#define RELATION_MARKS DEB822_SPACES ",|()<=>"

/* One byte more than a name may have, so that a longer one is noticed. */
struct name_and_version {
	char name[257], version[257];
};

/* Reads "NAME", "NAME (VERSION)" or "NAME (= VERSION)". What is left out stays as it was. */
static void read_relation(const char *text, struct name_and_version *relation)
{
	char word[sizeof relation->name];

	if (text_next_word(&text, RELATION_MARKS, word, sizeof word))
		memcpy(relation->name, word, sizeof word);
	if (text_starts_with(text, " (") &&
	    text_next_word(&text, RELATION_MARKS, word, sizeof word))
		memcpy(relation->version, word, sizeof word);
}

/* Such as linux-image-6.12-amd64, which only draws in the newest kernel of its series. */
static bool is_meta_package(const struct deb822 *file, const struct package_meaning *meaning)
{
	char word[256];

	for (const char *rest = deb822_get(file, "Depends");
	     *meaning->release && text_next_word(&rest, RELATION_MARKS, word, sizeof word);) {
		struct package_meaning other = deb_meaning(word);

		if (*other.release && !text_equal(other.release, meaning->release))
			return true;
	}
	return false;
}

static bool read_package(const struct deb822 *file, struct selection *selection, struct error *err)
{
	const char *name = deb822_get(file, "Package");
	struct package_meaning meaning = deb_meaning(name);
	struct name_and_version source, build;
	struct build_id_text id;
	struct path build_name;

	if (!selection_wants_name(selection, name, meaning.is_of_kernel) ||
	    is_meta_package(file, &meaning))
		return true;

	struct listing_entry entry = { .name = name,
				       .version = deb822_get(file, "Version"),
				       .arch = deb822_get(file, "Architecture"),
				       .path = deb822_get(file, "Filename"),
				       .source = source.name,
				       .source_version = source.version };
	if (!text_equal(entry.arch, "all") && !selection_wants_arch(selection->choice, entry.arch))
		return true;
	TEXT_SET(source.name, name);
	TEXT_SET(source.version, entry.version);
	build = source;
	read_relation(deb822_get(file, "Source"), &source);
	/* A signed image may have another version than the build that it was made from. */
	if (text_starts_with(source.name, "linux-signed"))
		read_relation(deb822_get(file, "Built-Using"), &build);
	meaning_apply(&meaning, build.version, &build_name, &entry);
	entry.facts.release_stated = true;
	if (!checksum_parse(deb822_get(file, "SHA256"), &entry.facts.checksum))
		checksum_parse(deb822_get(file, "SHA512"), &entry.facts.checksum);
	for (const char *rest = deb822_get(file, "Build-Ids");
	     text_next_word(&rest, DEB822_SPACES, id.text, sizeof id.text);)
		selection_declare_id(selection, id.text);
	return selection_add(selection, entry, deb822_get(file, "Size"), err);
}

/* A source package is wanted with any package that is built from it. */
static bool wants_source(const struct deb822 *file, const struct selection *selection)
{
	char binary[256], debug[300];

	for (const char *rest = deb822_get(file, "Binary");
	     text_next_word(&rest, RELATION_MARKS, binary, sizeof binary);) {
		snprintf(debug, sizeof debug, "%s-dbgsym", binary);
		if (selection_wants_name(selection, binary, false) ||
		    selection_wants_name(selection, debug, false))
			return true;
	}
	return selection_wants_name(selection, deb822_get(file, "Package"), false);
}

/* Each of its files is a package to us. */
static bool read_source(const struct deb822 *file, struct selection *selection, struct error *err)
{
	char checksum[sizeof(struct checksum_text) + 1], size[32], name[257];
	const char *rest =
		wants_source(file, selection) ? deb822_get(file, "Checksums-Sha256") : "";
	const char *folder = deb822_get(file, "Directory"), *version = deb822_get(file, "Version");
	struct path path;

	while (text_next_word(&rest, DEB822_SPACES, checksum, sizeof checksum) &&
	       text_next_word(&rest, DEB822_SPACES, size, sizeof size) &&
	       text_next_word(&rest, DEB822_SPACES, name, sizeof name)) {
		struct listing_entry entry = { .name = name,
					       .version = version,
					       .arch = "all",
					       .path = path.text,
					       .source = deb822_get(file, "Package"),
					       .source_version = version,
					       .facts.role = PACKAGE_SOURCES };

		snprintf(path.text, sizeof path.text, "%.2000s/%s", *folder ? folder : ".", name);
		checksum_parse(checksum, &entry.facts.checksum);
		if (!text_ends_with(name, ".asc") && !selection_add(selection, entry, size, err))
			return false;
	}
	return true;
}

bool apt_read_index(struct reader *in, struct selection *selection, struct error *err)
{
	SCOPED(deb822_fini) struct deb822 file = { in };

	while (deb822_next(&file, err)) {
		if (!deb822_has_paragraph(&file))
			return true;
		if (!(selection->choice->sources ? read_source : read_package)(&file, selection,
									       err))
			break;
	}
	return false;
}
