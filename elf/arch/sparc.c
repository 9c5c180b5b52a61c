/* SPARC: SPARC Compliance Definition 2.4. The UA types are for unaligned fields. */
#include "elf/arch.h"

/* What toolchains wrote before the CPU had an official number. */
enum {
	MACHINE_SPARCV9_OLD = 11,
};

static const struct reloc_rule rules[] = {
	{ R_SPARC_UA32, RELOC_SET, FIELD_32 },
	{ R_SPARC_32, RELOC_SET, FIELD_32 },
	{ R_SPARC_UA64, RELOC_SET, FIELD_64 },
	{ R_SPARC_64, RELOC_SET, FIELD_64 },
	{ R_SPARC_UA16, RELOC_SET, FIELD_16 },
	{ R_SPARC_16, RELOC_SET, FIELD_16 },
	{ R_SPARC_8, RELOC_SET, FIELD_8 },
	{ R_SPARC_DISP32, RELOC_RELATIVE, FIELD_32 },
	{ R_SPARC_DISP64, RELOC_RELATIVE, FIELD_64 },
	{ R_SPARC_TLS_DTPOFF32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_SPARC_TLS_DTPOFF64, RELOC_TLS_OFFSET, FIELD_64 },
	{ R_SPARC_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_sparc = {
	.machine = EM_SPARC,
	.other_machines = { EM_SPARC32PLUS },
	.names = { NULL, "sparc" },
	ARCH_RULES(rules),
	.data = { .cache_line_size = 32, .scalar_alignment = 8, .macros = "sparc" },
};

const struct arch arch_sparc64 = {
	.machine = EM_SPARCV9,
	.other_machines = { MACHINE_SPARCV9_OLD },
	.names = { NULL, NULL, NULL, "sparc64" },
	.aliases = "sparc=sparc64 sparcv9=sparc64",
	ARCH_RULES(rules),
	.info_layout = INFO_TYPE_WITH_DATA,
	.data = { .macros = "sparc" },
};
