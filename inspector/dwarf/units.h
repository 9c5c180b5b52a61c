/* A file's units, and the DIEs in them that declare something. */
#pragma once

#include "base/buffer.h"
#include "inspector/dwarf/die.h"
#include "inspector/dwarf/skeletons.h"

struct unit {
	Dwarf_Die root;
	uint64_t offset, size; /* in its section */
	const char *dwo_name;  /* of a skeleton */
	uint8_t type;          /* DW_UT_compile, DW_UT_partial, DW_UT_type or DW_UT_skeleton */
	uint8_t version;
	bool supplementary; /* it is in the dwz supplement */
};
DEFINE_ARRAY(unit);

/*
 * Appends an item for each unit of the file, type units included, and then for each that they
 * import from the supplement. So every DIE of the file is in exactly one of them, but for those
 * of a skeleton that its split unit stands in for.
 */
MUST_CHECK bool units_collect(Dwarf *dwarf, const struct skeletons *skeletons,
			      struct unit_array *units, struct error *err);

/* The same from compact DWARF. */
MUST_CHECK bool units_collect_compact(struct compact_dwarf *dwarf, struct unit_array *units,
				      struct error *err);

/* The root of the unit that holds `die`; void if it cannot be read. */
Dwarf_Die unit_root_of(Dwarf_Die *die);

/* Such as "C11" or "Rust"; NULL if the unit does not say. */
const char *unit_language(Dwarf_Die *root);

bool unit_is_assembly(Dwarf_Die *root);

/* False for C and assembly, where names are never qualified. */
bool unit_has_scopes(Dwarf_Die *root);

enum walk_reach {
	WALK_GLOBALS, /* the unit's children, and those of namespaces and classes */
	WALK_LOCALS,  /* those of functions and blocks too */
};

/* Whether a walk goes on into the children of a DIE with this tag. */
bool walk_enters(enum walk_reach reach, bool has_scopes, int tag);

struct walk_step {
	Dwarf_Die *die;
	int tag;
	Dwarf_Die *parent; /* NULL for a child of the unit */
	bool local;        /* within a function */
};

typedef bool walk_visitor(void *context, const struct walk_step *step, struct error *err);

/* Visits DIEs in the file's order, parents first. Imported units are not entered. Not compact. */
MUST_CHECK bool unit_walk(Dwarf_Die *root, enum walk_reach reach, walk_visitor *visit,
			  void *context, struct error *err);

/* unit_walk() over each of the units from units_collect(). */
MUST_CHECK bool units_walk(const struct unit_array *units, enum walk_reach reach,
			   walk_visitor *visit, void *context, struct error *err);
