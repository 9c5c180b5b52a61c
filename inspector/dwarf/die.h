/*
 * Reading one DIE. A Dwarf_Die is a plain value, good as long as its file; one whose `addr` is
 * NULL stands for void. It is either libdw's or, from a type index, one of compact/reader.h: code
 * that may meet both reads them through these functions alone.
 */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "inspector/dwarf/compact/reader.h"

enum {
	/* How deep DIEs may nest, and how long a chain of types may be. */
	DIE_DEPTH_MAX = 256
};

/* Unique among all open files, and never 0: for a key_map. */
static inline uint64_t die_key(const Dwarf_Die *die)
{
	/* The copies of a type share their entries. */
	return die_is_compact(die) ? (((uintptr_t)die->addr * UINT64_C(0x9e3779b97f4a7c15) >> 2) +
				      compact_offset_of(die) + 1)
				   : (uintptr_t)die->addr;
}

static inline bool die_is_void(const Dwarf_Die *die)
{
	return !die->addr;
}

/* 0 for void, and for a DIE that cannot be read. */
static inline int die_tag(Dwarf_Die *die)
{
	return die_is_void(die)      ? 0
	       : die_is_compact(die) ? compact_entry_of(die)->tag
				     : dwarf_tag(die);
}

/* In its section. */
static inline uint64_t die_offset(const Dwarf_Die *die)
{
	return die_is_compact(die) ? compact_offset_of(die) : dwarf_dieoffset((Dwarf_Die *)die);
}

/* Whether the DIE itself has the attribute. */
static inline bool die_has(Dwarf_Die *die, unsigned attribute)
{
	return die_is_compact(die) ? entry_has(compact_entry_of(die), slot_of_attribute(attribute))
				   : dwarf_hasattr(die, attribute);
}

/* Sets *to to what the DIE's own attribute leads to. False without it, and if it is not valid. */
MUST_CHECK bool die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *to);

/*
 * This and the next two are for libdw's DIEs. Sets *to to what a reference leads to. False for
 * NULL, and if it is not valid. libdw's own functions that follow references go astray in a file
 * that has a DWARF 5 supplement.
 */
MUST_CHECK bool die_follow(const Dwarf_Attribute *reference, Dwarf_Die *to);

/* Fills and returns `link`, to the DIE's abstract origin or specification; NULL without either. */
Dwarf_Attribute *die_origin(Dwarf_Die *die, Dwarf_Attribute *link);

/* These five also look in the DIE's origins. NULL if there is none. */
Dwarf_Attribute *die_attribute(Dwarf_Die *die, unsigned attribute, Dwarf_Attribute *found);
bool die_is_external(Dwarf_Die *die);
const char *die_text(Dwarf_Die *die, unsigned attribute);
const char *die_name(Dwarf_Die *die);
const char *die_linkage_name(Dwarf_Die *die);

/* A constant, whatever the attribute's name would make of it. */
MUST_CHECK bool attribute_number(const Dwarf_Attribute *attribute, uint64_t *value);

/* These two look in the DIE alone. *value stays as it is unless the attribute is a constant. */
bool die_number(Dwarf_Die *die, unsigned attribute, uint64_t *value);
bool die_flag(Dwarf_Die *die, unsigned attribute);

/* The DIE's DW_AT_type, or void. A stub that stands for a type unit's type is followed. */
MUST_CHECK bool die_type(Dwarf_Die *die, Dwarf_Die *type, struct error *err);

/* The file that declares it, or NULL, and the line, or 0. The first use reads the unit's lines. */
const char *die_source(Dwarf_Die *die, uint64_t *line);

bool die_is_big_endian(Dwarf_Die *die);
/* That of its unit; 0 if it cannot be read. */
uint8_t die_address_size(Dwarf_Die *die);

/*
 * The children of a DIE:
 *
 *	struct children each = children_of(parent);
 *	while (children_next(&each))
 *		use(&each.die, each.tag);
 *	return children_check(&each, err);
 */
struct children {
	Dwarf_Die die;
	int tag;
	bool started, failed;
	uintptr_t *furthest;
};

static inline struct children children_of(const Dwarf_Die *parent)
{
	return (struct children){ .die = *parent };
}

/*
 * For a walk that goes on into the children: all its levels share *furthest, which starts at 0. A
 * DW_AT_sibling that leads back to a DIE already seen could otherwise double the work at each.
 */
static inline struct children children_in_walk(const Dwarf_Die *parent, uintptr_t *furthest)
{
	return (struct children){ .die = *parent, .furthest = furthest };
}

bool children_next(struct children *each);
MUST_CHECK bool children_check(struct children *each, struct error *err);

/* Sets ERR_BAD_INPUT, with the DIE's offset. */
void die_set_error(Dwarf_Die *die, struct error *err, const char *what);

#define fail_at_die(die, err, what) (die_set_error(die, err, what), error_false())
#define fail_too_deep(die, err) fail_at_die(die, err, "it is cyclic, or nested too deeply")
