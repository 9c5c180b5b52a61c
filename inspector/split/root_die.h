/* The first DIE of a joined unit, with its abbreviation, built one attribute at a time. */
#pragma once

#include "inspector/dwarf/abbreviations.h"

/* Set the first two fields and zero the rest. Running out of memory shows in the buffers. */
struct root_die {
	struct encoding encoding;
	bool big_endian;
	struct buffer abbreviation, bytes;
};

void root_die_fini(struct root_die *root);

/* These two enclose the attributes. The DIE gets the tag of `model`. */
void root_die_begin(struct root_die *root, uint64_t code, const struct abbreviation *model);
void root_die_end(struct root_die *root);

/* Adds an attribute whose value is already encoded. */
void root_die_add(struct root_die *root, struct attribute_shape shape, struct bytes value);
/* Adds an offset into a section. */
void root_die_add_offset(struct root_die *root, unsigned name, uint64_t offset);

/*
 * Adds what a split unit leaves to its skeleton: its folder, lines and addresses. `sections` are
 * those of the skeleton's file.
 */
MUST_CHECK bool root_die_inherit(struct root_die *root, Dwarf_Die *skeleton,
				 const struct debug_sections *sections, struct error *err);

/* Appends `width` bytes in the DIE's byte order. */
void root_die_put(const struct root_die *root, struct buffer *out, unsigned width, uint64_t value);
