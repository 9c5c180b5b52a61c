#include "indexer/index/file_pair.h"

bool index_find_pair(struct index *index, const struct build_id *id, origin_filter *accepts,
		     struct file_pair *pair, struct error *err)
{
	for (enum role role = ROLE_DEBUGINFO; role <= ROLE_EXECUTABLE; role++) {
		pair->has[role] = index_find(index, id, role, accepts, &pair->files[role], err);
		if (!pair->has[role] && err->kind != ERR_NOT_FOUND)
			return false;
	}
	return true;
}

struct elf_facts file_pair_facts(const struct file_pair *pair)
{
	if (!pair->has[ROLE_DEBUGINFO])
		return pair->files[ROLE_EXECUTABLE].elf;

	struct elf_facts facts = pair->files[ROLE_DEBUGINFO].elf;
	if (!pair->has[ROLE_EXECUTABLE])
		return facts;

	/* A split debug file has no .modinfo or banner, and is often named after its build id. */
	const struct identity *code = &pair->files[ROLE_EXECUTABLE].elf.identity;
	facts.identity.kind = code->kind;
	memcpy(facts.identity.name, code->name, sizeof code->name);
	if (*code->release)
		memcpy(facts.identity.release, code->release, sizeof code->release);
	return facts;
}
