/* The entries of compact DWARF, decoded a group of shapes at a time, when first asked for. */
#pragma once

#include "base/key_map.h"
#include "inspector/dwarf/compact/format.h"
#include "inspector/packed/blocks.h"

union slot_value {
	uint64_t number;
	const char *text;
	const struct compact_entry *entry;
};

/* One with no tag refers to a node: its values are an enum link_value. */
struct compact_entry {
	const struct compact_entry *child, *sibling;
	uint32_t present, valued; /* a bit for each slot */
	int tag;
	bool is_root; /* of its shape; no other entry has more than one way to it */
	union slot_value values[];
};

enum link_value {
	LINK_REFERENCE, /* as in the shape */
	LINK_SKIPPED,   /* for REFERENCE_LATER; else 0 */
	LINK_VALUE_COUNT,
};

static inline bool entry_has(const struct compact_entry *entry, enum slot slot)
{
	return entry->present & SLOT_BIT(slot);
}

/* NULL if it has none. */
static inline const union slot_value *entry_value(const struct compact_entry *entry, enum slot slot)
{
	size_t position = 0;

	if (!(entry->valued & SLOT_BIT(slot)))
		return NULL;
	for (uint32_t before = entry->valued & (SLOT_BIT(slot) - 1); before; before &= before - 1)
		position++;
	return &entry->values[position];
}

static inline const char *entry_text(const struct compact_entry *entry, enum slot slot)
{
	const union slot_value *value = entry_value(entry, slot);

	return value ? value->text : NULL;
}

/* Set the first three, and zero the rest. */
struct compact_shapes {
	struct packed_blocks *streams;
	const struct packed_table *tables;
	uint32_t group_size;

	struct key_map positions; /* from 1 + a group to its first in `roots` */
	ARRAY(const struct compact_entry *) roots;
	ARRAY(uint8_t *) blocks; /* that hold the entries */
	size_t room;             /* in the last of those */
	size_t decoded;          /* bytes of SECTION_SHAPES */
};

void compact_shapes_fini(struct compact_shapes *shapes);

/* Sets *root, which is good as long as `shapes`, and has a tag. */
MUST_CHECK bool compact_shapes_get(struct compact_shapes *shapes, uint64_t shape,
				   const struct compact_entry **root, struct error *err);

/* From where a column of one row says to where that of the next does. It may have failed. */
struct cursor compact_slice(struct packed_blocks *stream, const struct packed_table *table,
			    uint64_t row, unsigned column);

/* A shared string, or NULL. */
const char *compact_shapes_string(const struct compact_shapes *shapes, uint64_t number);
