/* What each symbol stands for in a relocation, worked out once rather than at each of its uses. */
#pragma once

#include "elf/arch.h"
#include "elf/symbols.h"

enum operand_kind {
	OPERAND_FIXED,     /* absolute, or an offset in a section that nothing moves */
	OPERAND_MOVABLE,   /* it moves with `section` */
	OPERAND_ELSEWHERE, /* undefined or common, and taken as 0 */
	OPERAND_BROKEN,    /* `section` does not exist */
};

struct operand {
	uint64_t value; /* without the address of `section` */
	uint32_t section;
	uint8_t kind; /* enum operand_kind */
	bool thread_local;
};

/*
 * Whether a loader or a linker decides where the section starts: it is allocated, or is a later
 * piece of a debug section (pieces.h).
 */
static inline bool section_is_movable(const struct elf_section *section)
{
	return section->flags & SHF_ALLOC || section->address;
}

/* An array with an entry for each symbol, which the caller frees. */
MUST_CHECK bool operands_new(const struct elf_symbols *symbols, const struct arch *arch,
			     struct operand **out, struct error *err);
