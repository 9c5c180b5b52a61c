/* Following a chain of types: to what lies under it, and to its size. */
#pragma once

#include "inspector/types/index.h"

/* Void, a function, or a type that the file only declares. */
#define SIZE_UNKNOWN UINT64_MAX

bool tag_is_qualifier(int tag);
/* References and pointers to members too. */
bool tag_is_pointer(int tag);

enum peel_layers {
	PEEL_QUALIFIERS = 0, /* always */
	PEEL_TYPEDEFS = 1 << 0,
	PEEL_ARRAYS = 1 << 1,
	PEEL_POINTERS = 1 << 2, /* and functions, to their result */
};

/* Replaces *type with the first type under it that is none of these layers. */
MUST_CHECK bool type_peel(Dwarf_Die *type, unsigned layers, struct error *err);

/* Peels qualifiers and typedefs, and goes on to the definition if the file has one. */
MUST_CHECK bool type_resolve(struct type_index *index, Dwarf_Die *type, struct error *err);

/* An array without a bound has size 0. */
MUST_CHECK bool type_size(struct type_index *index, Dwarf_Die type, uint64_t *size,
			  struct error *err);

struct enumerator {
	const char *name; /* never NULL */
	uint64_t bits;    /* sign-extended if `negative` */
	bool negative;
};

/* Appends a struct enumerator for each of an enum's. */
MUST_CHECK bool enumerators_read(Dwarf_Die *type, struct buffer *enumerators, struct error *err);

struct enumerator_text {
	char text[24];
};

/* Its value in decimal. */
struct enumerator_text enumerator_format(const struct enumerator *enumerator);
