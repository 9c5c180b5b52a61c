/* The functions that have code in a file, and the variables that have static storage. */
#pragma once

#include "inspector/dwarf/location.h"

struct definition {
	Dwarf_Die die;
	const char *name; /* qualified; never NULL */
	struct definition_place location;
	bool owns_name;
};
DEFINE_ARRAY(definition);

struct definitions {
	struct definition_array functions, variables; /* by name and address */
};

/* The file owns them. */
MUST_CHECK bool definitions_of(struct debug_file *file, struct catalog *catalog,
			       const struct definitions **out, struct error *err);
