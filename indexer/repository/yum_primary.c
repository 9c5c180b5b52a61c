#include <stdio.h>

#include "base/text.h"
#include "indexer/repository/package_names.h"
#include "indexer/repository/xml.h"
#include "indexer/repository/yum.h"
#include "indexer/source_rpm.h"

/* Each has room for one byte more than is allowed, so that a longer value is noticed. */
struct rpm_facts {
	char name[257], arch[32], version[257], size[32], path[1025];
	char uname[128];      /* the kernel release that it provides */
	char source_rpm[512]; /* NAME-VERSION-RELEASE.src.rpm */
	struct checksum checksum;
};

struct primary {
	struct xml_visitor visitor;
	struct selection *selection;
	bool in_provides;
	struct rpm_facts package;
};

static void read_provide(struct primary *primary, const char **attributes)
{
	const char *name = xml_attribute(attributes, "name"),
		   *version = xml_attribute(attributes, "ver");
	const char *release = xml_attribute(attributes, "rel");

	if (text_equal(name, "debuginfo(build-id)"))
		selection_declare_id(primary->selection, version);
	if (text_starts_with(name, "kernel-") && text_ends_with(name, "-uname-r"))
		snprintf(primary->package.uname, sizeof primary->package.uname, "%.63s%s%.63s",
			 version, *release ? "-" : "", release);
}

static bool on_start(struct xml_visitor *self, const char *name, const char **attributes,
		     struct error *err)
{
	struct primary *primary = (struct primary *)self;
	struct rpm_facts *package = &primary->package;

	if (text_equal(name, "entry")) {
		if (primary->in_provides)
			read_provide(primary, attributes);
	} else if (text_equal(name, "package")) {
		*package = (struct rpm_facts){ 0 };
		buffer_truncate(&primary->selection->id_hashes, 0);
	} else if (text_equal(name, "version")) {
		snprintf(package->version, sizeof package->version, "%.127s-%.127s",
			 xml_attribute(attributes, "ver"), xml_attribute(attributes, "rel"));
	} else if (text_equal(name, "size")) {
		TEXT_SET(package->size, xml_attribute(attributes, "package"));
	} else if (text_equal(name, "location") && !*xml_attribute(attributes, "base")) {
		/* With xml:base it is somewhere else, and is left out for want of a path. */
		TEXT_SET(package->path, xml_attribute(attributes, "href"));
	} else if (text_equal(name, "provides")) {
		primary->in_provides = true;
	}
	return true;
}

static bool add_package(struct selection *selection, struct rpm_facts *package, struct error *err)
{
	struct package_meaning meaning =
		rpm_meaning(package->name, package->version, package->arch, package->uname);
	struct listing_entry entry = {
		.name = package->name,
		.version = package->version,
		.arch = package->arch,
		.path = package->path,
		.facts = { .checksum = package->checksum, .release_stated = *package->uname != 0 },
	};
	bool is_for_any_cpu = text_lists_word("noarch src nosrc", package->arch);
	struct path build;

	if (!selection_wants_name(selection, package->name, meaning.is_of_kernel) ||
	    (!is_for_any_cpu && !selection_wants_arch(selection->choice, package->arch)))
		return true;
	if (is_for_any_cpu)
		entry.arch = "all";
	entry.source_version = entry.version;
	entry.source = source_rpm_split(package->source_rpm, &entry.source_version)
			       ? package->source_rpm
			       : entry.name;
	meaning_apply(&meaning, package->version, &build, &entry);
	return selection_add(selection, entry, package->size, err);
}

static bool on_end(struct xml_visitor *self, const char *name, const char *text, struct error *err)
{
	struct primary *primary = (struct primary *)self;
	struct rpm_facts *package = &primary->package;

	if (text_equal(name, "name"))
		TEXT_SET(package->name, text);
	else if (text_equal(name, "arch"))
		TEXT_SET(package->arch, text);
	else if (text_equal(name, "sourcerpm"))
		TEXT_SET(package->source_rpm, text);
	else if (text_equal(name, "checksum"))
		checksum_parse(text, &package->checksum);
	else if (text_equal(name, "provides"))
		primary->in_provides = false;
	return !text_equal(name, "package") || add_package(primary->selection, package, err);
}

bool yum_read_primary(struct reader *in, struct selection *selection, struct error *err)
{
	struct primary primary = { { on_start, on_end }, selection };

	return xml_read(in, "metadata", &primary.visitor, err);
}
