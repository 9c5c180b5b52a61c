/* Hexagon: Qualcomm Hexagon Application Binary Interface. glibc's elf.h lacks its types. */
#include "elf/arch.h"

enum {
	R_HEX_NONE = 0,
	R_HEX_32 = 6,
	R_HEX_16 = 7,
	R_HEX_8 = 8,
	R_HEX_32_PCREL = 31,
	R_HEX_DTPREL_32 = 47,
};

static const struct reloc_rule rules[] = {
	{ R_HEX_32, RELOC_SET, FIELD_32 },
	{ R_HEX_16, RELOC_SET, FIELD_16 },
	{ R_HEX_8, RELOC_SET, FIELD_8 },
	{ R_HEX_32_PCREL, RELOC_RELATIVE, FIELD_32 },
	{ R_HEX_DTPREL_32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_HEX_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_hexagon = {
	.machine = EM_QDSP6,
	.names = { "hexagon" },
	ARCH_RULES(rules),
	.prefill = true,
	.portable_since_elfutils = 192,
	.data = { .cache_line_size = 32, .scalar_alignment = 8, .short_enums = true },
};
