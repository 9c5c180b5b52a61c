/* The functions that have code in a file, and the variables that have static storage. */
#pragma once

#include "inspector/dwarf/die.h"
#include "inspector/subject.h"

struct definition {
	Dwarf_Die die;
	const char *name; /* qualified; never NULL */
	uint64_t address; /* in the subject */
	uint64_t size;    /* of a function's code */
	bool per_thread;  /* and so without an address */
	bool owns_name;
};

struct definitions {
	struct buffer functions, variables; /* of struct definition, by name and address */
};

/* The subject owns them. */
MUST_CHECK bool definitions_of(struct subject *subject, struct catalog *catalog,
			       const struct definitions **out, struct error *err);

/* The loaded section that holds an address, or NULL. */
const struct elf_section *definition_section(const struct elf_image *image, uint64_t address);
