/*
 * RISC-V: ELF psABI. Linker relaxation makes every difference of two places in code a pair: an ADD
 * or a SET, then a SUB.
 */
#include "elf/arch.h"

/* Newer than Debian 12's elf.h. */
enum {
	RISCV_SET_ULEB128 = 60,
	RISCV_SUB_ULEB128 = 61,
};

static const struct reloc_rule rules[] = {
	{ R_RISCV_32, RELOC_SET, FIELD_32 },
	{ R_RISCV_64, RELOC_SET, FIELD_64 },
	{ R_RISCV_SET6, RELOC_SET, FIELD_LOW6 },
	{ R_RISCV_SUB6, RELOC_SUB, FIELD_LOW6 },
	{ R_RISCV_SET8, RELOC_SET, FIELD_8 },
	{ R_RISCV_ADD8, RELOC_ADD, FIELD_8 },
	{ R_RISCV_SUB8, RELOC_SUB, FIELD_8 },
	{ R_RISCV_SET16, RELOC_SET, FIELD_16 },
	{ R_RISCV_ADD16, RELOC_ADD, FIELD_16 },
	{ R_RISCV_SUB16, RELOC_SUB, FIELD_16 },
	{ R_RISCV_SET32, RELOC_SET, FIELD_32 },
	{ R_RISCV_ADD32, RELOC_ADD, FIELD_32 },
	{ R_RISCV_SUB32, RELOC_SUB, FIELD_32 },
	{ R_RISCV_ADD64, RELOC_ADD, FIELD_64 },
	{ R_RISCV_SUB64, RELOC_SUB, FIELD_64 },
	{ RISCV_SET_ULEB128, RELOC_SET, FIELD_ULEB },
	{ RISCV_SUB_ULEB128, RELOC_SUB, FIELD_ULEB },
	{ R_RISCV_32_PCREL, RELOC_RELATIVE, FIELD_32 },
	{ R_RISCV_TLS_DTPREL32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_RISCV_TLS_DTPREL64, RELOC_TLS_OFFSET, FIELD_64 },
	{ R_RISCV_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_riscv = {
	.machine = EM_RISCV,
	.names = { "riscv32", NULL, "riscv64" },
	.aliases = "riscv=riscv32 riscv=riscv64",
	ARCH_RULES(rules),
	.tls_bias = 0x800,
	.frames = { CHAIN_RISCV, .sp = 2, .fp = 8, .link = 1, .return_column = 1,
		    .has_32_bit_form = true },
};
