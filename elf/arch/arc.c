/*
 * ARCompact and ARCv2: ARCv2 System V ABI supplement. R_ARC_TLS_DTPOFF is left out: it patches an
 * instruction's middle-endian operand, and gcc puts no TLS offset in a debug section.
 */
#include "elf/arch.h"

/* Missing from glibc's elf.h. */
enum {
	ARC_32_PCREL = 49,
};

static const struct reloc_rule rules[] = {
	{ R_ARC_32, RELOC_SET, FIELD_32 },          { R_ARC_24, RELOC_SET, FIELD_24 },
	{ R_ARC_16, RELOC_SET, FIELD_16 },          { R_ARC_8, RELOC_SET, FIELD_8 },
	{ ARC_32_PCREL, RELOC_RELATIVE, FIELD_32 },

	{ R_ARC_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_arc = {
	.machine = EM_ARCV2,
	.names = { "arc", "arceb" },
	.aliases = "arc=arceb",
	ARCH_RULES(rules),
	.prefill = true,
	.portable_since_elfutils = 189,
	.data = { .scalar_alignment = 4 },
};

/* Every libdwfl knows this number, and passes over its relocations. */
const struct arch arch_arcompact = {
	.machine = EM_ARC_COMPACT,
	.names = { "arc", "arceb" },
	ARCH_RULES(rules),
	.prefill = true,
	.data = { .scalar_alignment = 4 },
};
