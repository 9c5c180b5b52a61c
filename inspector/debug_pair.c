#include "inspector/debug_pair.h"

static bool open_if_known(struct catalog *catalog, const struct build_id *id, enum role role,
			  struct debug_file **out, struct error *err)
{
	if (catalog->open(catalog, id, role, out, err))
		return true;
	*out = NULL;
	return err->kind == ERR_NOT_FOUND;
}

bool debug_pair_open(struct catalog *catalog, const struct build_id *id, struct debug_pair *pair,
		     struct error *err)
{
	return open_if_known(catalog, id, ROLE_EXECUTABLE, &pair->executable, err) &&
	       open_if_known(catalog, id, ROLE_DEBUGINFO, &pair->debuginfo, err) &&
	       (debug_pair_best(pair) ||
		fail(err, ERR_NOT_FOUND, "no file has build id %s", build_id_format(id).text));
}

bool debug_pair_open_query(const struct query *query, struct debug_pair *pair, struct error *err)
{
	struct build_id id;

	return query_build_id(query, "build_id", &id, err) &&
	       debug_pair_open(query->catalog, &id, pair, err);
}

static bool holds(const struct debug_file *file, const char *name)
{
	const struct elf_section *section = file ? elf_find_section(&file->image, name) : NULL;

	return section && section->type != SHT_NOBITS && section->type != SHT_NULL;
}

struct debug_file *debug_pair_holder(const struct debug_pair *pair, const char *section)
{
	if (holds(pair->executable, section))
		return pair->executable;
	return holds(pair->debuginfo, section) ? pair->debuginfo : NULL;
}

bool debug_pair_require(const struct debug_pair *pair, const char *section,
			struct debug_file **holder, struct error *err)
{
	const struct debug_file *known = debug_pair_best(pair);

	*holder = debug_pair_holder(pair, section);
	if (*holder)
		return true;
	if (!pair->executable && elf_find_section(&known->image, section))
		return fail(err, ERR_NOT_FOUND,
			    "the contents of %s are only in the executable of %s, which is missing",
			    section, known->identity.name);
	return fail(err, ERR_NOT_FOUND, "%s has no %s section", known->identity.name, section);
}
