/* The variables that DWARF places in registers at one instruction. */
#pragma once

#include "inspector/debug_file.h"
#include "inspector/dwarf/die.h"

struct register_variable {
	const char *name;
	const char *function; /* whose variable it is, inlined or not; may be NULL */
	Dwarf_Die type;
	uint64_t number; /* of the register */
	uint64_t addend; /* the variable's value less the register's */
	unsigned depth;  /* of its scope */
	/*
	 * Its life ended at this very address, but not by an instruction, so the register still
	 * holds it. So it is with an inlined function that was merged into the next instruction.
	 */
	bool has_ended;
};
DEFINE_ARRAY(register_variable);

/* Appends them in the order of the DWARF. `dwarf` and `address` are the file's. All of it lives as
 * `file` does. */
MUST_CHECK bool register_variables_find(struct debug_file *file, Dwarf *dwarf, uint64_t address,
					struct register_variable_array *variables,
					struct error *err);
