/*
 * LoongArch: ELF psABI 2.30. Linker relaxation makes every difference of two places in code an ADD
 * and a SUB, both onto what the field holds.
 */
#include "elf/arch.h"

/* Newer than Debian 12's elf.h. */
enum {
	LARCH_32_PCREL = 99,
	LARCH_ADD6 = 105,
	LARCH_SUB6 = 106,
	LARCH_ADD_ULEB128 = 107,
	LARCH_SUB_ULEB128 = 108,
	LARCH_64_PCREL = 109,
};

static const struct reloc_rule rules[] = {
	{ R_LARCH_32, RELOC_SET, FIELD_32 },
	{ R_LARCH_64, RELOC_SET, FIELD_64 },
	{ LARCH_ADD6, RELOC_ADD, FIELD_LOW6 },
	{ LARCH_SUB6, RELOC_SUB, FIELD_LOW6 },
	{ R_LARCH_ADD8, RELOC_ADD, FIELD_8 },
	{ R_LARCH_SUB8, RELOC_SUB, FIELD_8 },
	{ R_LARCH_ADD16, RELOC_ADD, FIELD_16 },
	{ R_LARCH_SUB16, RELOC_SUB, FIELD_16 },
	{ R_LARCH_ADD24, RELOC_ADD, FIELD_24 },
	{ R_LARCH_SUB24, RELOC_SUB, FIELD_24 },
	{ R_LARCH_ADD32, RELOC_ADD, FIELD_32 },
	{ R_LARCH_SUB32, RELOC_SUB, FIELD_32 },
	{ R_LARCH_ADD64, RELOC_ADD, FIELD_64 },
	{ R_LARCH_SUB64, RELOC_SUB, FIELD_64 },
	{ LARCH_ADD_ULEB128, RELOC_ADD, FIELD_ULEB },
	{ LARCH_SUB_ULEB128, RELOC_SUB, FIELD_ULEB },
	{ LARCH_32_PCREL, RELOC_RELATIVE, FIELD_32 },
	{ LARCH_64_PCREL, RELOC_RELATIVE, FIELD_64 },
	{ R_LARCH_TLS_DTPREL32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_LARCH_TLS_DTPREL64, RELOC_TLS_OFFSET, FIELD_64 },
	{ R_LARCH_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_loongarch = {
	.machine = EM_LOONGARCH,
	.names = { "loongarch32", NULL, "loongarch64" },
	.aliases = "loong64=loongarch64 loongarch=loongarch64 loongarch=loongarch32",
	ARCH_RULES(rules),
	.prefill = true,
	.portable_since_elfutils = 189,
	.frames = { CHAIN_LOONGARCH, .sp = 3, .fp = 22, .link = 1, .return_column = 1 },
};
