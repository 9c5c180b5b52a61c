/*
 * The sections that hold a DWARF unit's bytes and strings.
 *
 * libdw decodes each attribute anew for every question about a DIE. Code that must get through all
 * of a kernel's units reads each in one pass instead, with this, unit_header.h and abbreviations.h.
 */
#pragma once

#include "elf/dwarf_forms.h"
#include "elf/image.h"

/* Each is at offset 0; that of a missing section is empty. `str` and `line_str` end in NUL. */
struct debug_sections {
	struct cursor info, abbrev, line, str, line_str, str_offsets, addr, ranges, rnglists;
	/* The lowest address of code. A linker moves what it discards below that, to 0 or 1. */
	uint64_t code_start;
};

/* Whether libdw may take it for .debug_str or .debug_line_str. */
bool debug_section_holds_strings(const struct elf_section *section);

/* Over the section of that name that libdw would read, or over nothing. It borrows `name`. */
struct cursor debug_section_cursor(const struct elf_image *image, const char *name);

/* `image` is the one that libdw reads: relocated and inflated. */
struct debug_sections debug_sections_of(const struct elf_image *image);

/*
 * The string for what form_read() gave from the section `from`, without failing; NULL for a form
 * that needs an index or another file.
 */
const char *form_string(const struct debug_sections *sections, const struct cursor *from,
			uint64_t form, uint64_t value);
