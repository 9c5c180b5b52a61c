/* Sorts the copies of a name, one from each unit that defines it, into the types that differ. */
#pragma once

#include "inspector/dwarf/die.h"

/* One of the different types that go by a name. */
struct type_variant {
	Dwarf_Die die; /* its first copy */
	uint64_t fingerprint;
	uint32_t copies;
};

struct type_variants {
	struct type_variant *items; /* the one with most copies comes first */
	size_t count;
};

/*
 * Where more than a few copies agree in size, line and column, they come from one header, and only
 * the first and the last of them are compared, unless `exhaustive` is set.
 */
MUST_CHECK bool type_variants_init(struct type_variants *variants, Dwarf_Die *copies,
				   uint32_t count, bool exhaustive, struct error *err);
void type_variants_fini(struct type_variants *variants);
