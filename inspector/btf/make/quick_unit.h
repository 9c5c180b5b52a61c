/*
 * Reads a unit without libdw, as far as it takes to tell that a node is like one seen before.
 * Nearly all of a kernel's are, and libdw would decode each DIE again for every attribute.
 */
#pragma once

#include "base/key_map.h"
#include "inspector/dwarf/units.h"
#include "inspector/types/writer/raw_die.h"

/* A zeroed struct is empty. */
struct quick_unit {
	struct uint32_array targets; /* see quick_unit_fingerprint() */
	bool visits_declared_variables;

	/* The rest is private. */
	struct raw_unit raw;
	Dwarf_CU *cu;
	struct uint32_array
		type_at; /* for each byte of the unit: 0, or the number of a type there */
	ARRAY(struct quick_type) types;
	struct uint32_array type_targets;
	int64_t steps_left;
};

/*
 * Replaces the unit. False for one that only libdw can read, such as one of a dwz supplement.
 * `image` is the one that libdw reads, and `sections` are its own.
 */
bool quick_unit_open(struct quick_unit *unit, Dwarf_Die *root,
		     const struct debug_sections *sections);
void quick_unit_fini(struct quick_unit *unit);

/* Visits each DIE that may be a node or an import, or define a function or a static variable. */
MUST_CHECK bool quick_unit_walk(struct quick_unit *unit, walk_visitor *visit, void *context,
				struct error *err);

/*
 * A hash that only nodes of one shape share; or 0 if there is anything unusual about this one. It
 * sets `targets` to where the links lead, as offsets for quick_unit_die().
 */
uint64_t quick_unit_fingerprint(struct quick_unit *unit, const Dwarf_Die *node);

Dwarf_Die quick_unit_die(const struct quick_unit *unit, uint32_t offset);
