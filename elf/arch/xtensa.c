/*
 * Xtensa. R_XTENSA_32 adds to its field, despite RELA. The assembler works out differences itself,
 * and marks them, with the DIFF types, only for a linker that relaxes.
 */
#include "elf/arch.h"

/* glibc's elf.h lacks them all. */
enum {
	R_XTENSA_NONE = 0,
	R_XTENSA_32 = 1,
	R_XTENSA_32_PCREL = 14,
	R_XTENSA_DIFF8 = 17,
	R_XTENSA_DIFF16 = 18,
	R_XTENSA_DIFF32 = 19,
	R_XTENSA_TLS_DTPOFF = 52,
	R_XTENSA_PDIFF8 = 57,
	R_XTENSA_PDIFF16 = 58,
	R_XTENSA_PDIFF32 = 59,
	R_XTENSA_NDIFF8 = 60,
	R_XTENSA_NDIFF16 = 61,
	R_XTENSA_NDIFF32 = 62,
	R_XTENSA_PDIFF_ULEB128 = 63,
	R_XTENSA_32_ABS = 64,
};

/* What toolchains wrote before the CPU had an official number. */
enum {
	MACHINE_XTENSA_OLD = 0xabc7,
};

static const struct reloc_rule rules[] = {
	{ R_XTENSA_32, RELOC_ADD, FIELD_32 },
	{ R_XTENSA_32_ABS, RELOC_SET, FIELD_32 },
	{ R_XTENSA_32_PCREL, RELOC_RELATIVE, FIELD_32 },
	{ R_XTENSA_TLS_DTPOFF, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_XTENSA_DIFF8, RELOC_IGNORE, FIELD_NONE },
	{ R_XTENSA_DIFF16, RELOC_IGNORE, FIELD_NONE },
	{ R_XTENSA_DIFF32, RELOC_IGNORE, FIELD_NONE },
	{ R_XTENSA_PDIFF8, RELOC_IGNORE, FIELD_NONE },
	{ R_XTENSA_PDIFF16, RELOC_IGNORE, FIELD_NONE },
	{ R_XTENSA_PDIFF32, RELOC_IGNORE, FIELD_NONE },
	{ R_XTENSA_NDIFF8, RELOC_IGNORE, FIELD_NONE },
	{ R_XTENSA_NDIFF16, RELOC_IGNORE, FIELD_NONE },
	{ R_XTENSA_NDIFF32, RELOC_IGNORE, FIELD_NONE },
	{ R_XTENSA_PDIFF_ULEB128, RELOC_IGNORE, FIELD_NONE },
	{ R_XTENSA_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_xtensa = {
	.machine = EM_XTENSA,
	.other_machines = { MACHINE_XTENSA_OLD },
	.names = { "xtensa" },
	ARCH_RULES(rules),
	.prefill = true,
};
