/* Motorola 68000: System V ABI, M68000 supplement. */
#include "elf/arch.h"

static const struct reloc_rule rules[] = {
	{ R_68K_32, RELOC_SET, FIELD_32 },
	{ R_68K_16, RELOC_SET, FIELD_16 },
	{ R_68K_8, RELOC_SET, FIELD_8 },
	{ R_68K_PC32, RELOC_RELATIVE, FIELD_32 },
	{ R_68K_TLS_LDO32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_68K_TLS_DTPREL32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_68K_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_m68k = {
	.machine = EM_68K,
	.names = { NULL, "m68k" },
	ARCH_RULES(rules),
	.tls_bias = 0x8000,
	.data = { .cache_line_size = 16, .scalar_alignment = 2, .macros = "mc68000 mc68020" },
};
