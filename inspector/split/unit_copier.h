/*
 * Turns split units into ordinary ones, at the end of a file's sections.
 *
 * A unit gets a new first DIE, which has its skeleton's attributes and says where its parts of the
 * other sections went. All other DIEs keep their forms and sizes, and so move by one distance,
 * which is added to each reference. No question reads location lists, macros, or the references
 * within expressions, so those are left behind.
 */
#pragma once

#include "inspector/split/joined_sections.h"
#include "inspector/split/split_file.h"

/* For the units of one split file. Set the first three fields and zero the rest. */
struct unit_copier {
	struct joined_sections *out;
	const struct split_file *from;
	const struct limits *limits;
	ARRAY(uint64_t) signatures; /* of the type units that the copies refer to */

	struct key_map placed; /* from what units share to its offset in `out` */
};

void unit_copier_fini(struct unit_copier *copier);

/* `skeleton` is NULL for a type unit. A failure leaves no part of a unit behind. */
MUST_CHECK bool unit_copier_copy(struct unit_copier *copier, const struct split_unit *unit,
				 Dwarf_Die *skeleton, struct error *err);
