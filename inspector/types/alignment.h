/*
 * DWARF states an alignment only where the source asked for one, and never says `packed`. Both are
 * inferred here from the ABI and from where the members lie. A packed struct whose members happen
 * to be aligned cannot be told from a plain one.
 */
#pragma once

#include "inspector/types/record.h"

struct alignment {
	uint64_t bytes; /* a power of two */
	bool packed;
};

MUST_CHECK bool type_alignment(struct type_index *index, Dwarf_Die type, struct alignment *out,
			       struct error *err);

/* The alignment that a typedef or a record asks for, or 0. */
uint64_t type_stated_alignment(Dwarf_Die *type);

/* The alignment that a field asks for, if it has got it; or 0. */
uint64_t field_stated_alignment(const struct record_field *field, const struct record *record);

/* The first bit from `bit` on at which a field that needs `alignment` can start, unless packed. */
uint64_t field_natural_start(const struct record_field *field, uint64_t type_size,
			     uint64_t alignment, uint64_t bit);
