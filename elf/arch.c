#include "elf/arch.h"

#include <stdio.h>

#include "base/text.h"

static const struct arch *const registry[] = {
	&arch_aarch64,    &arch_alpha,     &arch_arc,    &arch_arcompact, &arch_arm,
	&arch_csky,       &arch_hexagon,   &arch_i386,   &arch_loongarch, &arch_m68k,
	&arch_microblaze, &arch_mips,      &arch_nios2,  &arch_openrisc,  &arch_parisc,
	&arch_powerpc,    &arch_powerpc64, &arch_riscv,  &arch_s390,      &arch_sh,
	&arch_sparc,      &arch_sparc64,   &arch_x86_64, &arch_xtensa,
};

const struct arch *arch_find(uint16_t machine)
{
	static const struct arch unknown;

	for (size_t i = 0; machine != EM_NONE && i < COUNT_OF(registry); i++)
		if (registry[i]->machine == machine || registry[i]->other_machines[0] == machine ||
		    registry[i]->other_machines[1] == machine)
			return registry[i];
	return &unknown;
}

const struct reloc_rule *arch_rule(const struct arch *arch, uint32_t type)
{
	for (size_t i = 0; i < arch->rule_count; i++)
		if (arch->rules[i].type == type)
			return &arch->rules[i];
	return NULL;
}

struct data_abi arch_data_abi(const struct elf_image *image)
{
	struct data_abi abi = arch_find(image->machine)->data;

	abi.cache_line_size = abi.cache_line_size ?: 64;
	abi.scalar_alignment = abi.scalar_alignment ?: 16;
	abi.vector_alignment = abi.vector_alignment ?: 16;
	abi.macros = abi.macros ?: "";
	return abi;
}

struct arch_name arch_name_in(const struct arch *arch, bool is64, bool big_endian)
{
	const char *known = arch->names[2 * is64 + big_endian];
	struct arch_name name;

	for (size_t i = 0; !known && i < COUNT_OF(arch->names); i++)
		known = arch->names[i];
	TEXT_SET(name.text, known ?: "");
	return name;
}

struct arch_name arch_name_of(const struct elf_image *image)
{
	struct arch_name name =
		arch_name_in(arch_find(image->machine), image->is64, image->big_endian);

	if (!*name.text)
		snprintf(name.text, sizeof name.text, "machine-%u", image->machine);
	return name;
}

struct arch_name arch_name_from(const char *spelling)
{
	const char *known = NULL;
	struct arch_name name;

	for (size_t i = 0; i < COUNT_OF(registry); i++)
		for (size_t n = 0; n < COUNT_OF(registry[i]->names); n++) {
			const char *each = registry[i]->names[n];

			if (each && (text_equal(each, spelling) ||
				     (!known && arch_name_matches(each, spelling))))
				known = each;
		}
	TEXT_SET(name.text, known ?: spelling);
	return name;
}

bool arch_name_matches(const char *name, const char *spelling)
{
	char pair[64];

	if (text_equal(name, spelling))
		return true;
	snprintf(pair, sizeof pair, "%s=%s", spelling, name);
	for (size_t i = 0; i < COUNT_OF(registry); i++)
		if (registry[i]->aliases && text_lists_word(registry[i]->aliases, pair))
			return true;
	return false;
}
