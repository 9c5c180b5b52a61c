/* SuperH. It uses RELA, yet the assembler leaves addends in the fields; both count. */
#include "elf/arch.h"

static const struct reloc_rule rules[] = {
	{ R_SH_DIR32, RELOC_SET, FIELD_32 },
	{ R_SH_REL32, RELOC_RELATIVE, FIELD_32 },
	{ R_SH_TLS_LDO_32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_SH_TLS_DTPOFF32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_SH_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_sh = {
	.machine = EM_SH,
	.names = { "sh", "sheb" },
	.aliases = "sh3=sh sh4=sh sh4a=sh sh=sheb",
	ARCH_RULES(rules),
	.fields_hold_addends = true,
	.data = { .cache_line_size = 32, .scalar_alignment = 4 },
};
