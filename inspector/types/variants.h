/* Sorts the copies of a name, one from each unit that defines it, into the types that differ. */
#pragma once

#include "inspector/dwarf/die.h"

struct type_copy {
	void *address;    /* of its DIE */
	uint32_t outline; /* the sum of outline_term() over its attributes */
	uint32_t next;    /* the position of the next copy of its name */
};

/* An outline covers what is quick to read: size, encoding, line and column. */
static inline uint32_t outline_term(uint64_t attribute, uint64_t value)
{
	if (attribute != DW_AT_byte_size && attribute != DW_AT_encoding &&
	    attribute != DW_AT_decl_line && attribute != DW_AT_decl_column)
		return 0;

	uint64_t mixed = (value << 8 | attribute) * UINT64_C(0x9e3779b97f4a7c15);
	return (uint32_t)((mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93) >> 32);
}

uint32_t outline_of(Dwarf_Die *die);

/* Gives what type_fingerprint() would. */
struct fingerprinter {
	bool (*run)(void *context, Dwarf_Die *type, uint64_t *fingerprint, struct error *err);
	void *context;
};

/* The copies of one name, among those of a whole file. */
struct copy_chain {
	Dwarf *dwarf;
	struct fingerprinter fingerprinter;
	const struct type_copy *all;
	uint32_t first, count;
};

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
MUST_CHECK bool type_variants_init(struct type_variants *variants, struct copy_chain copies,
				   bool exhaustive, struct error *err);
void type_variants_fini(struct type_variants *variants);
