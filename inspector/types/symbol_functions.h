/*
 * The functions that DWARF alone does not place or describe. gcc leaves the DIE of one that it has
 * folded without an address; an assembler writes no DIE, or one with nothing but a name; and an
 * alias has none.
 */
#pragma once

#include "inspector/dwarf/units.h"
#include "inspector/types/definition.h"

/* The DIEs that may be of a folded function. They must outlive what is made of them. */
struct unplaced_functions {
	const struct definition_array *plain, *inline_functions;
};

/*
 * Gives those in assembly their lines, and appends one for each symbol that is of none of them.
 * `file` is a real one, and the numbers of units are positions in `units`.
 */
MUST_CHECK bool symbol_functions_add(struct debug_file *file, struct catalog *catalog,
				     const struct unit_array *units,
				     struct unplaced_functions unplaced,
				     struct definition_array *functions, struct error *err);

/* Once they are in their final order: sets `same_as`, and so finds which are aliases. */
MUST_CHECK bool symbol_functions_link(struct definition_array *functions, struct error *err);
