/* C-SKY: C-SKY V2 CPU Applications Binary Interface. */
#include "elf/arch.h"

/* What older toolchains wrote. Linux still loads it. */
enum {
	MACHINE_CSKY_OLD = 39,
};

static const struct reloc_rule rules[] = {
	{ R_CKCORE_ADDR32, RELOC_SET, FIELD_32 },
	{ R_CKCORE_PCREL32, RELOC_RELATIVE, FIELD_32 },
	{ R_CKCORE_TLS_LDO32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_CKCORE_TLS_DTPOFF32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_CKCORE_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_csky = {
	.machine = EM_CSKY,
	.other_machines = { MACHINE_CSKY_OLD },
	.names = { "csky" },
	ARCH_RULES(rules),
	.prefill = true,
	.data = { .scalar_alignment = 4 },
};
