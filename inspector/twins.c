#include "inspector/twins.h"

static bool open_if_known(struct catalog *catalog, const struct build_id *id, enum role role,
			  struct subject **out, struct error *err)
{
	if (catalog->open(catalog, id, role, out, err))
		return true;
	*out = NULL;
	return err->kind == ERR_NOT_FOUND;
}

bool twins_open(struct catalog *catalog, const struct build_id *id, struct twin_subjects *twins,
		struct error *err)
{
	return open_if_known(catalog, id, ROLE_EXECUTABLE, &twins->executable, err) &&
	       open_if_known(catalog, id, ROLE_DEBUGINFO, &twins->debuginfo, err) &&
	       (twins_best(twins) ||
		fail(err, ERR_NOT_FOUND, "no file has build id %s", build_id_format(id).text));
}

bool twins_open_query(const struct query *query, struct twin_subjects *twins, struct error *err)
{
	struct build_id id;

	return query_build_id(query, "build_id", &id, err) &&
	       twins_open(query->catalog, &id, twins, err);
}

static bool holds(const struct subject *subject, const char *name)
{
	const struct elf_section *section =
		subject ? elf_find_section(&subject->image, name) : NULL;

	return section && section->type != SHT_NOBITS && section->type != SHT_NULL;
}

struct subject *twins_holder(const struct twin_subjects *twins, const char *section)
{
	if (holds(twins->executable, section))
		return twins->executable;
	return holds(twins->debuginfo, section) ? twins->debuginfo : NULL;
}

bool twins_require(const struct twin_subjects *twins, const char *section, struct subject **holder,
		   struct error *err)
{
	const struct subject *known = twins_best(twins);

	*holder = twins_holder(twins, section);
	if (*holder)
		return true;
	if (!twins->executable && elf_find_section(&known->image, section))
		return fail(err, ERR_NOT_FOUND,
			    "the contents of %s are only in the executable of %s, which is missing",
			    section, known->identity.name);
	return fail(err, ERR_NOT_FOUND, "%s has no %s section", known->identity.name, section);
}
