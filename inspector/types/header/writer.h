/* What the parts of the header writer share. */
#pragma once

#include "inspector/types/alignment.h"
#include "inspector/types/spell.h"

/* C's name spaces. The members of each record have one of their own, numbered from the last. */
enum {
	SPACE_TAGS,
	SPACE_ORDINARY,
	SPACE_MEMBERS,
};

/* Where a declaration stands. */
struct position {
	uint64_t space; /* of the members around it */
	uint64_t base;  /* the offset of its record in the outermost one */
	unsigned indent;
};

struct header {
	struct unfolding unfolding;
	struct buffer declarations, definitions;
	ARRAY(struct entity) entities;
	struct key_map entity_of, fingerprints;
	struct key_map identifiers; /* to how often each was wanted */
	uint64_t member_spaces;
	unsigned depth;
	/* Appends a declaration of a member, after defining in the header what that needs. */
	bool (*declare)(struct header *header, Dwarf_Die type, const char *name,
			bool may_be_flexible, struct position at, struct buffer *out,
			struct error *err);
};

static inline const char *record_keyword(Dwarf_Die *type)
{
	return type_kind_of(type) == TYPE_UNION ? "union" : "struct";
}
