#include "indexer/repository/selection.h"

#include <fnmatch.h>

#include "base/text.h"
#include "elf/arch.h"

enum {
	PACKAGES_MAX = 1000000,
	WORD_MAX = 255,
};

void selection_fini(struct selection *selection)
{
	array_fini(&selection->globs);
	buffer_fini(&selection->id_hashes);
}

bool selection_wants_name(const struct selection *selection, const char *name, bool is_of_kernel)
{
	ARRAY_FOREACH(glob, &selection->globs)
		if (fnmatch(*glob, name, 0) == 0)
			return true;
	return is_of_kernel && !selection->globs.count;
}

bool selection_wants_arch(const struct listing_choice *choice, const char *arch)
{
	return text_lists_word(choice->architectures, "*") ||
	       text_lists_word(choice->architectures, arch) ||
	       text_lists_word(choice->architectures, arch_name_from(arch).text);
}

void selection_declare_id(struct selection *selection, const char *hex)
{
	struct build_id id;
	struct error ignored;

	if (!build_id_parse(hex, &id, &ignored))
		return;

	int64_t hash = listing_id_hash(&id);
	buffer_append(&selection->id_hashes, &hash, sizeof hash);
}

static const char *fault_of(const struct selection *selection, struct listing_entry *entry,
			    const char *size)
{
	if (!listing_path_is_safe(entry->path))
		return "its path does not stay within the repository";
	if (!entry->facts.checksum.size)
		return "it has no SHA-256";
	if (!text_parse_decimal(size, &entry->facts.size) || !entry->facts.size)
		return "it has no size";
	if (entry->facts.size > selection->limits->package_size)
		return "it is larger than --max-package-size";
	if (strlen(entry->name) > WORD_MAX || strlen(entry->version) > WORD_MAX ||
	    strlen(entry->source) > WORD_MAX || strlen(entry->source_version) > WORD_MAX)
		return "a name or version of it is longer than 255 bytes";
	return NULL;
}

bool selection_add(struct selection *selection, struct listing_entry entry, const char *size,
		   struct error *err)
{
	struct arch_name arch = arch_name_from(entry.arch);
	const char *fault = fault_of(selection, &entry, size);
	char name[WORD_MAX + 1];

	if (++selection->count > PACKAGES_MAX)
		return fail(err, ERR_LIMIT, "more than %d of its packages are selected",
			    PACKAGES_MAX);
	TEXT_SET(name, entry.name);
	entry.arch = arch.text;
	entry.id_hashes = buffer_bytes(&selection->id_hashes);
	if (fault)
		entry = (struct listing_entry){ fault, name };

	bool done = buffer_check(&selection->id_hashes, err) &&
		    listing_write(&entry, selection->out, err);
	buffer_truncate(&selection->id_hashes, 0);
	return done;
}
