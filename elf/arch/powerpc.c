/* PowerPC: the 32-bit ABI supplement, and the 64-bit ELFv1 and ELFv2, which agree on these. */
#include "elf/arch.h"

/* What toolchains wrote before the CPU had an official number. */
enum {
	MACHINE_PPC_OLD = 17,
	MACHINE_PPC_CYGNUS = 0x9025,
};

static const struct reloc_rule rules_32[] = {
	{ R_PPC_ADDR32, RELOC_SET, FIELD_32 },     { R_PPC_UADDR32, RELOC_SET, FIELD_32 },
	{ R_PPC_ADDR16, RELOC_SET, FIELD_16 },     { R_PPC_UADDR16, RELOC_SET, FIELD_16 },
	{ R_PPC_REL32, RELOC_RELATIVE, FIELD_32 }, { R_PPC_DTPREL32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_PPC_NONE, RELOC_IGNORE, FIELD_NONE },
};

static const struct reloc_rule rules_64[] = {
	{ R_PPC64_ADDR32, RELOC_SET, FIELD_32 },
	{ R_PPC64_ADDR64, RELOC_SET, FIELD_64 },
	{ R_PPC64_UADDR32, RELOC_SET, FIELD_32 },
	{ R_PPC64_UADDR64, RELOC_SET, FIELD_64 },
	{ R_PPC64_ADDR16, RELOC_SET, FIELD_16 },
	{ R_PPC64_UADDR16, RELOC_SET, FIELD_16 },
	{ R_PPC64_REL32, RELOC_RELATIVE, FIELD_32 },
	{ R_PPC64_REL64, RELOC_RELATIVE, FIELD_64 },
	{ R_PPC64_DTPREL64, RELOC_TLS_OFFSET, FIELD_64 },
	{ R_PPC64_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_powerpc = {
	.machine = EM_PPC,
	.other_machines = { MACHINE_PPC_OLD, MACHINE_PPC_CYGNUS },
	.names = { "ppcle", "ppc" },
	.aliases = "powerpc=ppc powerpc=ppcle",
	ARCH_RULES(rules_32),
	.tls_bias = 0x8000,
	.data = { .cache_line_size = 32, .macros = "powerpc PPC" },
};

const struct arch arch_powerpc64 = {
	.machine = EM_PPC64,
	.names = { NULL, NULL, "ppc64le", "ppc64" },
	.aliases = "ppc64el=ppc64le powerpc64le=ppc64le powerpc64=ppc64 powerpc=ppc64 "
		   "powerpc=ppc64le",
	ARCH_RULES(rules_64),
	.tls_bias = 0x8000,
	.data = { .cache_line_size = 128 },
	.has_descriptors = true,
	.frames = { CHAIN_PPC64, .sp = 1, .fp = 31, .link = 65, .return_column = 65,
		    .saves_below_sp = true, .link_has_alias = true },
};
