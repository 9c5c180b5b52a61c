/* 32-bit x86: System V ABI, Intel386 supplement. It uses REL, so addends are in the fields. */
#include "elf/arch.h"

static const struct reloc_rule rules[] = {
	{ R_386_32, RELOC_SET, FIELD_32 },
	{ R_386_16, RELOC_SET, FIELD_16 },
	{ R_386_8, RELOC_SET, FIELD_8 },
	{ R_386_PC32, RELOC_RELATIVE, FIELD_32 },
	{ R_386_TLS_LDO_32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_386_TLS_DTPOFF32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_386_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_i386 = {
	.machine = EM_386,
	.names = { "i386" },
	.aliases = "i486=i386 i586=i386 i686=i386 x86=i386",
	ARCH_RULES(rules),
	.patching = PATCHING_X86,
	.data = { .scalar_alignment = 4, .macros = "i386" },
};
