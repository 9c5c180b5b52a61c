/*
 * A C declaration as BTF will have it, in a form that is alike in every unit.
 *
 * A *node* is a DIE that others refer to by name: a base type, typedef or enum, or a struct or
 * union that has a tag. Its *shape* is a list of parts in prefix order. It spells out the pointers,
 * arrays, prototypes and anonymous structs that lead to other nodes, and has a *link* for each of
 * those, with only its kind and name. Functions and variables have shapes too.
 */
#pragma once

#include "base/array.h"
#include "inspector/btf/fields.h"
#include "inspector/dwarf/die.h"

/* These go on from BTF_KIND_*, whose BTF_KIND_UNKN stands for void. */
enum {
	PART_LINK = 32,
	PART_FIELD, /* a member or a parameter, which its type follows; or an enumerator */
};

/* A part is followed by the type that it refers to, if any; then by its fields; then its tags. */
struct part {
	const char *name; /* or NULL */
	/* A size, a number of elements, a bit offset, an enumerator's value, or what a tag is on.
	 */
	uint64_t value;
	uint16_t field_count, tag_count;
	uint8_t kind;
	/* An integer's encoding, a bit field's width, a link's kind, or whether signed or global.
	 */
	uint8_t detail;
};
DEFINE_ARRAY(part);

/* Set `steps_left`, and zero the rest. */
struct shape_reader {
	/* Anonymous types are spelt out wherever they are used, which could take any time. */
	int64_t steps_left;
	bool keeps_dimensions; /* may be set too: an array of several is an array of arrays */

	/* Of the last shape that was read: */
	struct part_array parts;
	ARRAY(Dwarf_Die) targets; /* of its links */
	bool is_incomplete; /* it has members or values that BTF cannot hold, and lacks them */
};

void shape_reader_fini(struct shape_reader *reader);

bool shape_is_node(Dwarf_Die *die, int tag);

/* `die` is a node, a function or a variable. */
MUST_CHECK bool shape_read(struct shape_reader *reader, Dwarf_Die *die, struct error *err);

uint64_t part_hash(uint64_t hash, const struct part *part);

static inline bool part_refers_to_type(const struct part *part)
{
	const uint32_t kinds = 1U << BTF_KIND_PTR | 1U << BTF_KIND_ARRAY | 1U << BTF_KIND_TYPEDEF |
			       1U << BTF_KIND_VOLATILE | 1U << BTF_KIND_CONST |
			       1U << BTF_KIND_RESTRICT | 1U << BTF_KIND_FUNC |
			       1U << BTF_KIND_FUNC_PROTO | 1U << BTF_KIND_VAR |
			       1U << BTF_KIND_TYPE_TAG;

	return part->kind < PART_LINK && kinds >> part->kind & 1;
}
