/*
 * MIPS: o32 uses REL, n32 and n64 use RELA. An n64 entry can chain three types; no compiler does
 * that in a debug section, so a chain counts as one unknown type.
 */
#include "elf/arch.h"

/* Missing from glibc's elf.h. */
enum {
	MIPS_PC32 = 248,
};

static const struct reloc_rule rules[] = {
	{ R_MIPS_32, RELOC_SET, FIELD_32 },
	{ R_MIPS_64, RELOC_SET, FIELD_64 },
	{ MIPS_PC32, RELOC_RELATIVE, FIELD_32 },
	{ R_MIPS_TLS_DTPREL32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_MIPS_TLS_DTPREL64, RELOC_TLS_OFFSET, FIELD_64 },
	{ R_MIPS_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_mips = {
	.machine = EM_MIPS,
	.names = { "mips", "mips", "mips64", "mips64" },
	.aliases = "mipsel=mips mips64el=mips64 mips=mips64",
	ARCH_RULES(rules),
	.info_layout = INFO_THREE_TYPES,
	.tls_bias = 0x8000,
	.odd_address_mark = 0x80, /* microMIPS and MIPS16 */
	.data = { .macros = "mips LANGUAGE_C MIPSEB MIPSEL R3000 R4000" },
	.has_mode_bit = true,
};
