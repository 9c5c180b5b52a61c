/* The names and values of an enum. */
#pragma once

#include "base/buffer.h"
#include "inspector/dwarf/die.h"

struct enumerator {
	const char *name; /* never NULL */
	uint64_t bits;    /* sign-extended if `negative` */
	bool negative;
};
DEFINE_ARRAY(enumerator);

/*
 * `has_sign` says whether the enum's type is signed, which some forms leave open. False, with the
 * lowest 64 bits, if the value needs more.
 */
bool enumerator_read(Dwarf_Die *die, bool has_sign, struct enumerator *enumerator);

/* Appends an item for each of an enum's. ERR_UNSUPPORTED if one needs over 64 bits. */
MUST_CHECK bool enumerators_read(Dwarf_Die *type, struct enumerator_array *enumerators,
				 struct error *err);

struct enumerator_text {
	char text[24];
};

/* Its value in decimal. */
struct enumerator_text enumerator_format(const struct enumerator *enumerator);
