/* The abbreviation table of one unit: the shapes of its DIEs. */
#pragma once

#include "base/buffer.h"
#include "inspector/dwarf/unit_header.h"

/* Some forms take no bytes, so without a limit a one-byte DIE could cost any amount of work. */
enum {
	ABBREVIATION_ATTRIBUTES_MAX = 256
};

struct attribute_shape {
	uint64_t name, form;
	uint64_t constant; /* for DW_FORM_implicit_const */
};

struct abbreviation {
	uint64_t code, tag;
	size_t first_attribute, attribute_count;
	bool has_children;
};

/* A zeroed struct is empty. */
struct abbreviations {
	ARRAY(struct abbreviation) entries; /* by code */
	ARRAY(struct attribute_shape) attributes;
};

/* Call abbreviations_fini() whether or not this succeeds. */
MUST_CHECK bool abbreviations_init(struct abbreviations *table, const struct unit_header *unit,
				   struct error *err);
void abbreviations_fini(struct abbreviations *table);

/* NULL if there is none. */
const struct abbreviation *abbreviations_find(const struct abbreviations *table, uint64_t code);

/* The entry's `attribute_count` attributes. */
static inline const struct attribute_shape *abbreviations_shapes(const struct abbreviations *table,
								 const struct abbreviation *entry)
{
	const struct attribute_shape *all = table->attributes.items;

	return all ? all + entry->first_attribute : NULL;
}

/* Takes `c` past the attributes of such a DIE. */
void abbreviations_skip(const struct abbreviations *table, const struct abbreviation *entry,
			const struct encoding *encoding, struct cursor *c);

enum {
	FORM_SIZE_VARIES = -1
};

/* How many bytes each form takes in one encoding. Most DIEs can be passed over in one step. */
struct form_sizes {
	int of[DW_FORM_addrx4 + 1];
};

struct form_sizes form_sizes_of(const struct encoding *encoding);

/* The size of some attributes and one more. It, like `size`, may be FORM_SIZE_VARIES. */
static inline int form_sizes_add(const struct form_sizes *sizes, int size, uint64_t form)
{
	return size == FORM_SIZE_VARIES || form >= COUNT_OF(sizes->of) ||
			       sizes->of[form] == FORM_SIZE_VARIES
		       ? FORM_SIZE_VARIES
		       : size + sizes->of[form];
}
