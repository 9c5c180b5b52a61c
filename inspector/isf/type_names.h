/*
 * Gives each type the one name by which a table defines it and refers to it.
 *
 * Types of one name and layout are one, whatever their pointers lead to: Volatility attaches its
 * methods by name, so a second task_struct would have none. Of several layouts, that of the most
 * units keeps the name, and the others are NAME#2 and so on. As in dwarf2json's tables, which
 * plugins are written for, a typedef of a struct or union is a type, and any other is seen through.
 */
#pragma once

#include "inspector/btf/make/records.h"

enum {
	TYPE_CHAIN_MAX = 256 /* types that lead to one another, other than through a name */
};

/* Each has names of its own. */
enum type_section {
	BASE_TYPES,
	USER_TYPES,
	ENUMS,
};

struct named_type {
	enum type_section section;
	const char *name; /* NULL if it is anonymous */
	uint64_t layout;  /* a hash */
	struct part part;
	uint32_t first_field;
	uint32_t number; /* in order of appearance */
	uint64_t uses;
	uint32_t rank; /* 0 for the one that keeps the name */
};

/* A zeroed struct is empty. It borrows from the records. */
struct type_names {
	const struct records *records;
	ARRAY(struct named_type) types; /* by section and name */

	/* The rest is private. */
	uint64_t *layouts;        /* by id; 0 until it is known */
	struct key_map positions; /* in `types`, by the hash of a section, name and layout */
};

/* Call type_names_fini() whether or not this succeeds. Then no chain of types is too long. */
MUST_CHECK bool type_names_init(struct type_names *names, const struct type_graph *graph,
				const struct records *records, unsigned pointer_size,
				struct error *err);
void type_names_fini(struct type_names *names);

/* Passes over qualifiers, and typedefs that are no types. NULL for void. */
const struct record *type_names_peel(const struct type_names *names, uint32_t id);

/* The definition of what type_names_peel() gave. NULL for a pointer, an array, and so on. */
const struct named_type *type_names_find(const struct type_names *names,
					 const struct record *record);

/* An integer that every table has. `size` is a power of two up to 16. */
const char *integer_name(uint64_t size, bool is_signed);
