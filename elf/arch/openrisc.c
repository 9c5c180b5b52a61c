/* OpenRISC 1000. */
#include "elf/arch.h"

static const struct reloc_rule rules[] = {
	{ R_OR1K_32, RELOC_SET, FIELD_32 },
	{ R_OR1K_16, RELOC_SET, FIELD_16 },
	{ R_OR1K_8, RELOC_SET, FIELD_8 },
	{ R_OR1K_32_PCREL, RELOC_RELATIVE, FIELD_32 },
	{ R_OR1K_TLS_DTPOFF, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_OR1K_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_openrisc = {
	.machine = EM_OPENRISC,
	.names = { NULL, "openrisc" },
	.aliases = "or1k=openrisc",
	ARCH_RULES(rules),
	.prefill = true,
	.data = { .cache_line_size = 16, .scalar_alignment = 4 },
};
