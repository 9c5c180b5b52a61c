/* Arm: ELF for the Arm Architecture. It uses REL, so addends are in the fields. */
#include "elf/arch.h"

static const struct reloc_rule rules[] = {
	{ R_ARM_ABS32, RELOC_SET, FIELD_32 },
	{ R_ARM_ABS16, RELOC_SET, FIELD_16 },
	{ R_ARM_ABS8, RELOC_SET, FIELD_8 },
	{ R_ARM_REL32, RELOC_RELATIVE, FIELD_32 },
	{ R_ARM_TLS_LDO32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_ARM_TLS_DTPOFF32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_ARM_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_arm = {
	.machine = EM_ARM,
	.names = { "arm", "armeb" },
	.aliases = "armhf=arm armel=arm armv5tel=arm armv6l=arm armv7l=arm arm=armeb",
	ARCH_RULES(rules),
	.data = { .scalar_alignment = 8, .vector_alignment = 8 },
	.has_mode_bit = true,
};
