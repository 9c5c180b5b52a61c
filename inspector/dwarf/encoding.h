/*
 * The bytes of a DWARF unit, and the forms of its values (DWARF 5, section 7.5).
 *
 * libdw decodes each attribute anew for every question about a DIE. Code that must get through all
 * of a kernel's units reads each in one pass instead, with this, unit_header.h and abbreviations.h.
 */
#pragma once

#include <dwarf.h>

#include "elf/image.h"

/* Each is at offset 0; that of a missing section is empty. `str` and `line_str` end in NUL. */
struct debug_sections {
	struct cursor info, abbrev, line, str, line_str, addr, ranges, rnglists;
	/* The lowest address of code. A linker moves what it discards below that, to 0 or 1. */
	uint64_t code_start;
};

/* `image` is the one that libdw reads: relocated and inflated. */
struct debug_sections debug_sections_of(const struct elf_image *image);

struct encoding {
	uint16_t version;
	uint8_t address_size, offset_size;
};

/* Reads the length that starts a unit or a line table, and ends the cursor where that does. */
void cursor_enter_unit(struct cursor *c, uint8_t *offset_size);

/*
 * Reads a value: a number, an offset or an index as it stands; for DW_FORM_string, its offset in
 * the cursor; for a block, 0. DW_FORM_indirect is replaced in *form. An unknown form fails `c`.
 */
uint64_t form_read(struct cursor *c, const struct encoding *encoding, uint64_t *form);

/*
 * The string for what form_read() gave from the section `from`, without failing; NULL for a form
 * that needs an index or another file.
 */
const char *form_string(const struct debug_sections *sections, const struct cursor *from,
			uint64_t form, uint64_t value);
