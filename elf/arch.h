/* All that we know of a CPU is one row, in a file of elf/arch/. No other code tests e_machine. */
#pragma once

#include "elf/image.h"

/* What a relocation does to its field, in the ABIs' terms: symbol S, addend A, place P. */
enum reloc_operation {
	RELOC_IGNORE,
	RELOC_SET,            /* S + A */
	RELOC_ADD,            /* field + S + A */
	RELOC_SUB,            /* field - S - A */
	RELOC_RELATIVE,       /* S + A - P */
	RELOC_TLS_OFFSET,     /* S + A - the start of thread-local storage - the CPU's tls_bias */
	RELOC_SECTION_OFFSET, /* S + A - the start of the symbol's section */
};

enum reloc_field {
	FIELD_NONE,
	FIELD_8,
	FIELD_16,
	FIELD_24,
	FIELD_32,
	FIELD_64,
	FIELD_LOW6, /* shares its byte with a CFI opcode */
	FIELD_ULEB, /* keeps the width that the assembler gave it */
};

struct reloc_rule {
	uint32_t type;
	enum reloc_operation operation;
	enum reloc_field field;
};

/* How the r_info of a 64-bit file is divided. */
enum info_layout {
	INFO_PLAIN,          /* one word: 32 bits of symbol, 32 of type */
	INFO_TYPE_WITH_DATA, /* the same, but only the low 8 bits are the type */
	INFO_THREE_TYPES,    /* a 32-bit symbol, then single bytes; the last is the first type */
};

/* What DWARF leaves unsaid about a CPU's C types. In a table, 0 or NULL stands for the usual. */
struct data_abi {
	uint16_t cache_line_size; /* what Linux is commonly built for; usually 64 */
	uint8_t scalar_alignment; /* the most that an integer or a float needs; usually 16 */
	uint8_t vector_alignment; /* usually 16 */
	bool short_enums;         /* compilers make an enum as small as its values allow */
	const char *macros; /* space-separated: those that GNU C defines without an underscore */
};

/* How a CPU's frames lead to one another where no table describes them. */
enum frame_chain {
	CHAIN_UNKNOWN, /* we cannot unwind this CPU's stacks */
	CHAIN_X86_64,
	CHAIN_AARCH64,
	CHAIN_RISCV,
	CHAIN_PPC64,
	CHAIN_S390X,
	CHAIN_LOONGARCH, /* it has none: only a kernel is unwound, by its tables */
};

/* Registers go by their DWARF numbers. Those below this cover the general and link registers. */
enum {
	NO_REGISTER = 128
};

struct frame_abi {
	enum frame_chain chain;
	uint8_t sp, fp, link;  /* `link` may be NO_REGISTER */
	uint8_t return_column; /* of CFI. Without a link register, it is the pc */
	uint8_t cfa_bias;      /* how far the CFA lies above the caller's SP */
	bool has_32_bit_form;
	bool saves_below_sp; /* prologues store registers before they move SP */
	bool link_has_alias; /* CFI may give it another number */
	bool signs_returns;  /* a return address may hold an authentication code */
};

/* Whose rules say how a running kernel's code may differ from that in its files. */
enum code_patching {
	PATCHING_UNKNOWN,
	PATCHING_X86,
	PATCHING_AARCH64,
};

enum {
	NO_ELFUTILS_YET = INT32_MAX
};

struct arch {
	uint16_t machine;
	/* Others with the same relocations, such as numbers from before the ABI; or EM_NONE. */
	uint16_t other_machines[2];
	/*
	 * As `uname -m` spells it, for 32-bit little- and big-endian, then for 64-bit. NULL stands
	 * for the first name that is given.
	 */
	const char *names[4];
	/* Debian's and the kernel's names, as space-separated ALIAS=NAME. */
	const char *aliases;
	const struct reloc_rule *rules; /* the most frequent first */
	size_t rule_count;
	enum info_layout info_layout;
	uint32_t tls_bias;
	/* A bit of st_other that marks code whose addresses have their lowest bit set; or 0. */
	uint8_t odd_address_mark;
	bool has_mode_bit; /* bit 0 of a code address chooses an instruction set, such as Thumb */
	bool has_descriptors; /* a function's symbol may name a descriptor in .opd */
	/* Even with RELA, what a field holds is added to the entry's addend. */
	bool fields_hold_addends;
	/*
	 * Also write kept addresses into their fields, for clients that cannot apply this CPU's
	 * relocations. It harms a client that adds the field where the rule is RELOC_SET, so BFD's
	 * entry for that type must have no src_mask. With RELOC_ADD, the addend makes up for it.
	 */
	bool prefill;
	/*
	 * For an elfutils before 0.N the default view is the linked one, as its libdwfl rejects a
	 * separate debug file with kept relocations. It may be 0, or NO_ELFUTILS_YET.
	 */
	unsigned portable_since_elfutils;
	enum code_patching patching;
	struct data_abi data;
	struct frame_abi frames;
};

extern const struct arch arch_aarch64, arch_alpha, arch_arc, arch_arcompact, arch_arm, arch_csky,
	arch_hexagon, arch_i386, arch_loongarch, arch_m68k, arch_microblaze, arch_mips, arch_nios2,
	arch_openrisc, arch_parisc, arch_powerpc, arch_powerpc64, arch_riscv, arch_s390, arch_sh,
	arch_sparc, arch_sparc64, arch_x86_64, arch_xtensa;

#define ARCH_RULES(table) .rules = (table), .rule_count = COUNT_OF(table)

/* For a CPU that we do not know, a row of zeros. */
const struct arch *arch_find(uint16_t machine);

/* NULL for a type that we do not know. */
const struct reloc_rule *arch_rule(const struct arch *arch, uint32_t type);

/* With the usual values filled in, also for a CPU that we do not know. */
struct data_abi arch_data_abi(const struct elf_image *image);

struct arch_name {
	char text[24];
};

/* As `uname -m` would say, or "machine-N" for a CPU that we do not know. */
struct arch_name arch_name_of(const struct elf_image *image);

/* The same, for a CPU that we know, in one of its modes. */
struct arch_name arch_name_in(const struct arch *arch, bool is64, bool big_endian);

/* What arch_name_of() calls the CPU that a distribution calls `spelling`; or that word itself. */
struct arch_name arch_name_from(const char *spelling);

/* Whether a user who says `spelling` means the CPU that arch_name_of() calls `name`. */
bool arch_name_matches(const char *name, const char *spelling);
