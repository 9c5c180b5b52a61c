/* IBM Z: ELF ABI supplements for s390 and s390x. */
#include "elf/arch.h"

/* What toolchains wrote before the CPU had an official number. */
enum {
	MACHINE_S390_OLD = 0xa390,
};

static const struct reloc_rule rules[] = {
	{ R_390_32, RELOC_SET, FIELD_32 },
	{ R_390_64, RELOC_SET, FIELD_64 },
	{ R_390_16, RELOC_SET, FIELD_16 },
	{ R_390_8, RELOC_SET, FIELD_8 },
	{ R_390_PC32, RELOC_RELATIVE, FIELD_32 },
	{ R_390_PC64, RELOC_RELATIVE, FIELD_64 },
	{ R_390_TLS_LDO32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_390_TLS_LDO64, RELOC_TLS_OFFSET, FIELD_64 },
	{ R_390_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_s390 = {
	.machine = EM_S390,
	.other_machines = { MACHINE_S390_OLD },
	.names = { NULL, "s390", NULL, "s390x" },
	.aliases = "s390=s390x",
	ARCH_RULES(rules),
	.data = { .cache_line_size = 256, .scalar_alignment = 8 },
	.frames = { CHAIN_S390X, .sp = 15, .fp = 11, .link = 14, .return_column = 14,
		    .cfa_bias = 160 },
};
