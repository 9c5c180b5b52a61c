/*
 * MicroBlaze: MicroBlaze Processor Reference Guide. The assembler works out differences itself, and
 * marks them, with SYM_OP_SYM or a NONE type, only for a linker that relaxes.
 */
#include "elf/arch.h"

/* Newer than Debian 12's elf.h. */
enum {
	MICROBLAZE_32_NONE = 33,
};

/* What toolchains wrote before the CPU had an official number. */
enum {
	MACHINE_MICROBLAZE_OLD = 0xbaab,
};

static const struct reloc_rule rules[] = {
	{ R_MICROBLAZE_32, RELOC_SET, FIELD_32 },
	{ R_MICROBLAZE_32_PCREL, RELOC_RELATIVE, FIELD_32 },
	{ R_MICROBLAZE_TLSDTPREL32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_MICROBLAZE_32_SYM_OP_SYM, RELOC_IGNORE, FIELD_NONE },
	{ MICROBLAZE_32_NONE, RELOC_IGNORE, FIELD_NONE },
	{ R_MICROBLAZE_64_NONE, RELOC_IGNORE, FIELD_NONE },
	{ R_MICROBLAZE_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_microblaze = {
	.machine = EM_MICROBLAZE,
	.other_machines = { MACHINE_MICROBLAZE_OLD },
	.names = { "microblazeel", "microblaze" },
	.aliases = "microblaze=microblazeel",
	ARCH_RULES(rules),
	.prefill = true,
	.portable_since_elfutils = NO_ELFUTILS_YET,
	.data = { .cache_line_size = 32, .scalar_alignment = 4 },
};
