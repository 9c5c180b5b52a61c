/* Alpha, as GNU ld links it: despite RELA, it adds to what a field holds. */
#include "elf/arch.h"

static const struct reloc_rule rules[] = {
	{ R_ALPHA_REFLONG, RELOC_SET, FIELD_32 },
	{ R_ALPHA_REFQUAD, RELOC_SET, FIELD_64 },
	{ R_ALPHA_SREL16, RELOC_RELATIVE, FIELD_16 },
	{ R_ALPHA_SREL32, RELOC_RELATIVE, FIELD_32 },
	{ R_ALPHA_SREL64, RELOC_RELATIVE, FIELD_64 },
	{ R_ALPHA_DTPREL64, RELOC_TLS_OFFSET, FIELD_64 },
	{ R_ALPHA_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_alpha = {
	.machine = EM_ALPHA,
	.names = { NULL, NULL, "alpha" },
	ARCH_RULES(rules),
	.fields_hold_addends = true,
	.data = { .macros = "LANGUAGE_C" },
};
