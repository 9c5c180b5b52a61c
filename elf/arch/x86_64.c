/* x86-64 and x32: System V ABI, AMD64 supplement. */
#include "elf/arch.h"

static const struct reloc_rule rules[] = {
	{ R_X86_64_32, RELOC_SET, FIELD_32 },
	{ R_X86_64_64, RELOC_SET, FIELD_64 },
	{ R_X86_64_32S, RELOC_SET, FIELD_32 },
	{ R_X86_64_16, RELOC_SET, FIELD_16 },
	{ R_X86_64_8, RELOC_SET, FIELD_8 },
	{ R_X86_64_PC32, RELOC_RELATIVE, FIELD_32 },
	{ R_X86_64_PC64, RELOC_RELATIVE, FIELD_64 },
	{ R_X86_64_DTPOFF32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_X86_64_DTPOFF64, RELOC_TLS_OFFSET, FIELD_64 },
	{ R_X86_64_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_x86_64 = {
	.machine = EM_X86_64,
	.names = { "x86_64" },
	.aliases = "amd64=x86_64 x32=x86_64 x86=x86_64",
	ARCH_RULES(rules),
	.patching = PATCHING_X86,
	.frames = { CHAIN_X86_64, .sp = 7, .fp = 6, .link = NO_REGISTER, .return_column = 16 },
};
