#include "indexer/index/twins.h"

bool index_find_twins(struct index *index, const struct build_id *id, struct twins *twins,
		      struct error *err)
{
	for (enum role role = ROLE_DEBUGINFO; role <= ROLE_EXECUTABLE; role++) {
		twins->has[role] = index_find(index, id, role, &twins->origins[role], err);
		if (!twins->has[role] && err->kind != ERR_NOT_FOUND)
			return false;
	}
	return true;
}

struct elf_facts twins_facts(const struct twins *twins)
{
	if (!twins->has[ROLE_DEBUGINFO])
		return twins->origins[ROLE_EXECUTABLE].elf;

	struct elf_facts facts = twins->origins[ROLE_DEBUGINFO].elf;
	if (!twins->has[ROLE_EXECUTABLE])
		return facts;

	/* A split debug file has no .modinfo or banner, and is often named after its build id. */
	const struct identity *code = &twins->origins[ROLE_EXECUTABLE].elf.identity;
	facts.identity.kind = code->kind;
	memcpy(facts.identity.name, code->name, sizeof code->name);
	if (*code->release)
		memcpy(facts.identity.release, code->release, sizeof code->release);
	return facts;
}
