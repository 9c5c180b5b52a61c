/*
 * Nios II: the ABI chapter of the Nios II Processor Reference Guide. Despite RELA, BFD adds to what
 * a field holds, so none may be filled in. GNU ld biases the TLS offsets in code, but not these.
 */
#include "elf/arch.h"

static const struct reloc_rule rules[] = {
	{ R_NIOS2_BFD_RELOC_32, RELOC_SET, FIELD_32 },
	{ R_NIOS2_BFD_RELOC_16, RELOC_SET, FIELD_16 },
	{ R_NIOS2_BFD_RELOC_8, RELOC_SET, FIELD_8 },
	{ R_NIOS2_TLS_DTPREL, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_NIOS2_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_nios2 = {
	.machine = EM_ALTERA_NIOS2,
	.names = { "nios2" },
	ARCH_RULES(rules),
	.fields_hold_addends = true,
	.portable_since_elfutils = NO_ELFUTILS_YET,
	.data = { .cache_line_size = 32, .scalar_alignment = 4 },
};
