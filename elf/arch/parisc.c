/* PA-RISC: Processor-Specific ELF Supplement for PA-RISC. */
#include "elf/arch.h"

static const struct reloc_rule rules[] = {
	{ R_PARISC_DIR32, RELOC_SET, FIELD_32 },
	{ R_PARISC_DIR64, RELOC_SET, FIELD_64 },
	{ R_PARISC_SECREL32, RELOC_SECTION_OFFSET, FIELD_32 },
	{ R_PARISC_SECREL64, RELOC_SECTION_OFFSET, FIELD_64 },
	{ R_PARISC_TLS_DTPOFF32, RELOC_TLS_OFFSET, FIELD_32 },
	{ R_PARISC_TLS_DTPOFF64, RELOC_TLS_OFFSET, FIELD_64 },
	{ R_PARISC_NONE, RELOC_IGNORE, FIELD_NONE },
};

const struct arch arch_parisc = {
	.machine = EM_PARISC,
	.names = { NULL, "parisc", NULL, "parisc64" },
	.aliases = "hppa=parisc hppa=parisc64 hppa64=parisc64 parisc=parisc64",
	ARCH_RULES(rules),
	.prefill = true,
	.data = { .cache_line_size = 16 },
};
