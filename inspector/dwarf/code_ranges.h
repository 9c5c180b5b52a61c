/* The addresses of a DIE's code (DWARF 5, section 2.17). */
#pragma once

#include "base/range_map.h"
#include "inspector/dwarf/unit_header.h"

/* An attribute as form_read() gives it. The form is 0 if the DIE lacks it. */
struct raw_attribute {
	uint64_t form, value;
};

struct code_attributes {
	struct raw_attribute low_pc, high_pc, ranges;
};

/*
 * Appends a struct mapped_range with `value` for each range that the linker kept. DIEs can share a
 * list, so to bound the work each entry of one is taken from *budget.
 */
MUST_CHECK bool code_ranges_read(const struct unit_header *unit, const struct code_attributes *code,
				 size_t value, size_t *budget, struct mapped_range_array *ranges,
				 struct error *err);

/* The same for a DIE that libdw has found. Its own dwarf_ranges() follows an offset unchecked. */
MUST_CHECK bool code_ranges_of_die(const struct unit_header *unit, Dwarf_Die *die, size_t *budget,
				   struct mapped_range_array *ranges, struct error *err);
