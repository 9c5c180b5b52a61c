/*
 * Reads compact DWARF, whatever the bytes. Nothing is decoded before it is asked for.
 *
 * Its DIEs travel in a Dwarf_Die that has no `cu`, so that the code above die.h is the same for
 * both kinds. libdw must never be given one.
 */
#pragma once

#include <elfutils/libdw.h>

#include "inspector/dwarf/compact/entry.h"

struct compact_unit {
	struct compact_dwarf *dwarf;
	uint32_t number;
	const struct compact_entry *root;

	/* The rest is private. */
	ARRAY(struct compact_node) nodes;
	struct key_map labels; /* to a position in `nodes` */
};

/* It must not be moved. */
struct compact_dwarf {
	struct packed_blocks streams[SECTION_FIRST_TABLE];
	struct packed_table tables[SECTION_COUNT];
	struct compact_shapes shapes;
	bool big_endian; /* of the file that it describes */
	/* If not NULL, it is called with the error when the bytes turn out to be malformed. */
	bool (*reject)(void *owner, struct error *err);
	void *owner;

	/* The rest is private. */
	ZSTD_DCtx *zstd;
	uint8_t *inflated;
	struct compact_unit **units;
	struct compact_unit *recent; /* of the last node that was asked for by number */
	size_t listed;               /* nodes, in those */
};

/* `dwarf` is zeroed but for the three before the private ones. It borrows the bytes. */
MUST_CHECK bool compact_init(struct compact_dwarf *dwarf, struct bytes file, struct error *err);
void compact_fini(struct compact_dwarf *dwarf);

/* For those who find fault with its tables. It is false. */
bool compact_reject(struct compact_dwarf *dwarf, const char *what, struct error *err);

/* The name that a ..._TEXT column stands for, or NULL. */
static inline const char *compact_text(struct compact_dwarf *dwarf, uint64_t value)
{
	return value ? packed_blocks_string(&dwarf->streams[SECTION_TEXT], value - 1) : NULL;
}

static inline bool die_is_compact(const Dwarf_Die *die)
{
	return die->addr && !die->cu;
}

static inline const struct compact_entry *compact_entry_of(const Dwarf_Die *die)
{
	return die->addr;
}

static inline struct compact_unit *compact_unit_of(const Dwarf_Die *die)
{
	return (struct compact_unit *)die->abbrev;
}

/* In .debug_info: of the node whose shape holds the DIE; for other shapes, of the unit. */
static inline uint64_t compact_offset_of(const Dwarf_Die *die)
{
	return (uint32_t)die->padding__;
}

/* A column of its unit's row. */
static inline uint64_t compact_unit_fact(const Dwarf_Die *die, unsigned column)
{
	const struct compact_unit *unit = compact_unit_of(die);

	return packed_cell(&unit->dwarf->tables[SECTION_UNITS], unit->number, column);
}

Dwarf_Die compact_root_of(const Dwarf_Die *die);

/* A shape that is no node, as it stands in a unit. */
MUST_CHECK bool compact_shape_die(struct compact_dwarf *dwarf, uint64_t unit, uint64_t shape,
				  Dwarf_Die *die, struct error *err);
MUST_CHECK bool compact_node_die(struct compact_dwarf *dwarf, uint64_t node, Dwarf_Die *die,
				 struct error *err);
/* Zeroes *die if no node is at this offset in .debug_info. */
MUST_CHECK bool compact_find(struct compact_dwarf *dwarf, uint64_t offset, Dwarf_Die *die,
			     struct error *err);
/* What a slot refers to. Zeroes *to, which may be *from, if it has no value. */
MUST_CHECK bool compact_follow(const Dwarf_Die *from, enum slot slot, Dwarf_Die *to,
			       struct error *err);

/* Frees the list of the nodes of the DIE's unit, which is read again if need be. */
void compact_unload(const Dwarf_Die *die);
