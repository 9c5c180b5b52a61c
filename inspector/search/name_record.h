/* The names in one file that a search can find, as records that can cross between processes. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "inspector/dwarf/type_kind.h"

/* Goes on from enum type_kind. The search index stores these numbers. */
enum name_kind {
	NAME_FUNCTION = TYPE_KIND_COUNT,
	NAME_VARIABLE,
	NAME_MEMBER,
	NAME_ENUMERATOR,
	NAME_INLINE_FUNCTION, /* of a kernel's file. It may have code too, and so be there twice */
	NAME_INNER_MEMBER,    /* of the anonymous type of a member that has a name */
	NAME_KIND_COUNT,
	NAME_GAP = UINT8_MAX, /* no name, but a record that says that split units were not read */
};

#define NAME_SIZE_UNKNOWN UINT64_MAX

enum {
	NAME_OFFSET_BITS = 27,
	NAME_OFFSET_UNKNOWN = (1 << NAME_OFFSET_BITS) - 1, /* also stands for all beyond it */
};

static inline bool name_is_type(unsigned kind)
{
	return kind > TYPE_NONE && kind < TYPE_KIND_COUNT;
}

static inline bool name_is_member(unsigned kind)
{
	return kind == NAME_MEMBER || kind == NAME_INNER_MEMBER;
}

/* Whether such a name is part of a type: of the last one before it, among the records. */
static inline bool name_is_part(unsigned kind)
{
	return name_is_member(kind) || kind == NAME_ENUMERATOR;
}

/* NULL for a number that is no kind. */
const char *name_kind_text(unsigned kind);

struct name_record {
	uint8_t kind;
	const char *name; /* empty for an anonymous enum */
	/* For types alone. Copies of a type have the same key, which is never 0, in every file. */
	uint64_t key, size;
	const char *id;
	uint32_t line; /* for NAME_INLINE_FUNCTION: it tells those of one name apart */
	/* For members alone. It counts from the start of the type that they are part of. */
	uint32_t bit_offset;
	bool is_bit_field;
};

void name_record_write(const struct name_record *record, struct buffer *out);

/* False at the end, and for a malformed record, which fails the cursor. */
bool name_record_read(struct cursor *c, struct name_record *record);
