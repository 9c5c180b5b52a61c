/* The functions that have code in a file, and the variables that have static storage. */
#pragma once

#include "inspector/dwarf/location.h"
#include "inspector/subject.h"

struct definition {
	Dwarf_Die die;
	const char *name; /* qualified; never NULL */
	struct location location;
	bool owns_name;
};

struct definitions {
	struct buffer functions, variables; /* of struct definition, by name and address */
};

/* The subject owns them. */
MUST_CHECK bool definitions_of(struct subject *subject, struct catalog *catalog,
			       const struct definitions **out, struct error *err);
