/* The types that wrap another: qualifiers, typedefs, arrays, pointers and functions. */
#pragma once

#include "inspector/dwarf/die.h"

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
