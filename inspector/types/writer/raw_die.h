/*
 * Reads each attribute that a type index keeps in one pass over a DIE, without libdw. What it
 * cannot read exactly as die.h would is ERR_UNSUPPORTED.
 */
#pragma once

#include "inspector/addresses/source/line_table.h"
#include "inspector/dwarf/abbreviations.h"

/* Goes on from enum slot, with what is read but not kept. */
enum field {
	FIELD_MIPS_LINKAGE_NAME = SLOT_NONE + 1,
	FIELD_ABSTRACT_ORIGIN,
	FIELD_SPECIFICATION,
	FIELD_SIBLING,
	FIELD_COLUMN,
	FIELD_STR_OFFSETS_BASE,
	FIELD_SIGNATURE,
	FIELD_INLINE,
	FIELD_CODE,    /* DW_AT_low_pc or DW_AT_ranges */
	FIELD_STORAGE, /* a DW_AT_location that is no list */
	FIELD_COUNT,
};

#define FIELD_BIT(field) (UINT64_C(1) << (field))

/* What the DIEs of one abbreviation have in common. */
struct die_plan {
	const struct abbreviation *entry;
	uint64_t fields; /* a bit for each */
	int size;        /* of their attributes, or FORM_SIZE_VARIES */
};

/* A zeroed struct is empty. */
struct raw_unit {
	struct unit_header header;
	struct cursor dies, str_offsets;
	uint64_t str_offsets_base, language;
	struct abbreviations table;
	struct die_plan *plans;
	uint8_t *fields; /* of each attribute in `table` */
	/* For those who name its files: */
	struct line_table lines;
	uint32_t *file_strings;
};

struct raw_die {
	struct raw_unit *unit;
	uint64_t offset, end; /* of its attributes */
	int tag;
	bool has_children;
	uint64_t present, valued; /* a bit for each field */
	/* A reference is an offset in .debug_info. An empty text is no value, nor is a true flag.
	 */
	union slot_value values[FIELD_COUNT];
};

static inline bool raw_die_has(const struct raw_die *die, unsigned field)
{
	return die->present & FIELD_BIT(field);
}

static inline bool raw_die_has_value(const struct raw_die *die, unsigned field)
{
	return die->valued & FIELD_BIT(field);
}

/* Call raw_unit_fini() whether or not this succeeds. `sections` must outlive the unit. */
MUST_CHECK bool raw_unit_init(struct raw_unit *unit, Dwarf_Die *root,
			      const struct debug_sections *sections, struct cursor str_offsets,
			      struct error *err);
void raw_unit_fini(struct raw_unit *unit);

/* Reads the code that starts a DIE. NULL at the end of some siblings, and if `c` has failed. */
static inline const struct die_plan *raw_unit_next(const struct raw_unit *unit, struct cursor *c)
{
	uint64_t code = cursor_uleb(c);
	const struct abbreviation *entry = code ? abbreviations_find(&unit->table, code) : NULL;

	c->failed |= code && !entry;
	return entry ? &unit->plans[entry - unit->table.entries.items] : NULL;
}

/* After raw_unit_next(), one of these two takes the DIE's attributes. */
void raw_unit_skip(const struct raw_unit *unit, const struct die_plan *plan, struct cursor *c);
/* Only the fields in `wanted` are present. The caller sets `offset`. */
MUST_CHECK bool raw_unit_read(struct raw_unit *unit, const struct die_plan *plan, struct cursor *c,
			      uint64_t wanted, struct raw_die *die, struct error *err);
