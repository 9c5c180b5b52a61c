/* Writes types and declarations as C does, such as `int (*handlers[4])(struct page *)`. */
#pragma once

#include "inspector/types/measure.h"

/* How a declaration uses the type that is left under its pointers, arrays and functions. */
enum type_use {
	USE_MENTIONED, /* a declaration of it is enough */
	USE_ELEMENT,   /* of an array that is only mentioned, which still needs a definition */
	USE_DIRECT,    /* nothing but arrays and qualifiers lie above it */
};

struct speller {
	struct type_index *index;
	/*
	 * For C that must compile: appends the name of a type other than void, a qualifier, a plain
	 * pointer, an array or a function. If NULL, the text is for people, and keeps what only the
	 * source's language has.
	 */
	bool (*name_type)(struct speller *self, Dwarf_Die *type, enum type_use use,
			  struct buffer *out, struct error *err);
	bool bound_arrays; /* write [0] for [] */
};

/* Appends a declaration of `name`, or with NULL the type alone. `type` may be a subprogram. */
MUST_CHECK bool spell(struct speller *speller, Dwarf_Die type, const char *name, struct buffer *out,
		      struct error *err);

/* Adds to `object` the text for people. */
MUST_CHECK bool spell_to_json(struct type_index *index, Dwarf_Die type, const char *name,
			      cJSON *object, const char *key, struct error *err);
