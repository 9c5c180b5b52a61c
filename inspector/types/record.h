/* The layout of one struct, union or class: its fields, and the gaps between them. */
#pragma once

#include "inspector/types/measure.h"

enum field_role {
	FIELD_MEMBER,
	FIELD_BASE,
	FIELD_VIRTUAL_BASE,
	FIELD_VTABLE,
	FIELD_DISCRIMINANT,
	FIELD_VARIANT,
};

struct record_field {
	const char *name; /* NULL if it is anonymous, or a base */
	Dwarf_Die type;
	enum field_role role;
	bool placed, sized; /* whether its offset and its size are known */
	/* Of a bit field, its storage: a unit of its type or, if it straddles, its bytes. */
	uint64_t offset, size;
	uint64_t bit_offset;
	uint64_t bit_size;  /* 0 unless it is a bit field */
	uint64_t alignment; /* 0 unless the source asks for one */
	size_t order;       /* in the source */
};
DEFINE_ARRAY(record_field);

static inline uint64_t field_end_bit(const struct record_field *field)
{
	return field->bit_offset + (field->bit_size ?: 8 * field->size);
}

static inline bool field_is_base(const struct record_field *field)
{
	return field->role == FIELD_BASE || field->role == FIELD_VIRTUAL_BASE;
}

/* A zeroed struct is empty. */
struct record {
	uint64_t size;
	struct record_field *fields; /* by offset; those without one come last */
	size_t count;
};

MUST_CHECK bool record_init(struct record *record, struct type_index *index, Dwarf_Die *type,
			    struct error *err);
void record_fini(struct record *record);

/* One field alone: `member` is a child of `type` that takes room. */
MUST_CHECK bool record_read_field(struct type_index *index, Dwarf_Die *type, Dwarf_Die *member,
				  struct record_field *field, struct error *err);

/*
 * The struct or union whose members belong with the field's own record: its type if that is
 * anonymous or an array of such, or if the field is anonymous. Otherwise void.
 */
MUST_CHECK bool field_inner_record(const struct record_field *field, Dwarf_Die *inner,
				   struct error *err);

/* The field's name, or that of a base class, as scopes_name() gives it. */
MUST_CHECK bool field_name(struct type_index *index, const struct record_field *field,
			   struct buffer *storage, const char **name, struct error *err);

/*
 * Moves the field on to an element, and *path past its subscripts, if they are in bounds for each
 * dimension. Each [ in the path has digits and a ] after it.
 */
MUST_CHECK bool field_enter_array(struct type_index *index, struct record_field *field,
				  const char **path, bool *exists, struct error *err);

/* Bounds a walk through inner records, which could otherwise double at each level. */
struct unfolding {
	struct type_index *index;
	unsigned depth; /* the caller lowers it on leaving a record */
	size_t fields;
};

/* record_init(), counted. A type that has no members gives an empty record. */
MUST_CHECK bool unfolding_enter(struct unfolding *unfolding, Dwarf_Die *type, struct record *record,
				struct error *err);

struct gap {
	enum {
		GAP_BITS, /* within the storage of bit fields */
		GAP_HOLE,
		GAP_PADDING,
	} kind;
	uint64_t bit_offset, bit_size;
};
DEFINE_ARRAY(gap);

/* Appends an item for each run of bits that no field uses, in order. */
MUST_CHECK bool record_gaps(const struct record *record, struct gap_array *gaps, struct error *err);
