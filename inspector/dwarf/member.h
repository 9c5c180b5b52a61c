/* Where the parts of a type lie, in whichever way the producer chose to say it. */
#pragma once

#include "inspector/dwarf/die.h"

/* Sizes and offsets stay below this, so that sums of them, even in bits, cannot overflow. */
#define TYPE_SIZE_MAX (UINT64_C(1) << 52)

/* Whether a child of a struct takes room in it: a base, or a member that is not static. */
bool member_takes_room(Dwarf_Die *child, int tag);

/* What DW_AT_data_member_location says, or 0 without it. False if that is no constant. */
bool member_byte_offset(Dwarf_Die *member, uint64_t *offset);

struct member_place {
	bool fixed;          /* false for a virtual base, and where a program computes it */
	uint64_t bit_offset; /* from the start of its struct, in the order of memory */
	uint64_t bit_size;   /* 0 unless it is a bit field */
};

MUST_CHECK bool member_place(Dwarf_Die *member, struct member_place *place, struct error *err);

/* The number of elements in one dimension of an array. False if it has no constant bound. */
bool subrange_count(Dwarf_Die *subrange, uint64_t *count);
