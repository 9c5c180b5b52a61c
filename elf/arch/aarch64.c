/* AArch64: ELF for the Arm 64-bit Architecture. */
#include "elf/arch.h"

static const struct reloc_rule rules[] = {
	{ R_AARCH64_ABS32, RELOC_SET, FIELD_32 },
	{ R_AARCH64_ABS64, RELOC_SET, FIELD_64 },
	{ R_AARCH64_ABS16, RELOC_SET, FIELD_16 },
	{ R_AARCH64_PREL32, RELOC_RELATIVE, FIELD_32 },
	{ R_AARCH64_PREL64, RELOC_RELATIVE, FIELD_64 },
	{ R_AARCH64_TLS_DTPREL, RELOC_TLS_OFFSET, FIELD_64 },
	{ R_AARCH64_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_aarch64 = {
	.machine = EM_AARCH64,
	.names = { NULL, NULL, "aarch64", "aarch64_be" },
	.aliases = "arm64=aarch64 arm64=aarch64_be",
	ARCH_RULES(rules),
	.patching = PATCHING_AARCH64,
	.frames = { CHAIN_AARCH64, .sp = 31, .fp = 29, .link = 30, .return_column = 30,
		    .signs_returns = true },
};
