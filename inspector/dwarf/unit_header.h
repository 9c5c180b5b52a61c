/* What it takes to read a unit without libdw, from its header and its first DIE. */
#pragma once

#include "inspector/dwarf/die.h"
#include "inspector/dwarf/encoding.h"

struct unit_header {
	const struct debug_sections *sections;
	struct encoding encoding;
	uint64_t offset, first_die; /* in .debug_info */
	uint64_t abbrev_offset, line_offset, addr_base, rnglists_base, base_address;
	const char *directory; /* of the compilation; never NULL */
	bool has_lines;
	bool is_c; /* or assembly: no name is qualified, and no type holds a function */
};

/* False unless the unit is in this .debug_info, and its addresses have 4 or 8 bytes. */
MUST_CHECK bool unit_header_read(Dwarf_Die *root, const struct debug_sections *sections,
				 struct unit_header *header);

/* Over .debug_info, from the unit's first DIE to its end. */
struct cursor unit_header_dies(const struct unit_header *header);
