#include "inspector/dwarf/member.h"

#include "inspector/dwarf/peel.h"
#include "inspector/dwarf/units.h"

bool member_takes_room(Dwarf_Die *child, int tag)
{
	return tag == DW_TAG_inheritance ||
	       (tag == DW_TAG_member && !die_has(child, DW_AT_declaration));
}

/* DWARF 2 has an expression even for a constant offset. */
bool member_byte_offset(Dwarf_Die *member, uint64_t *offset)
{
	Dwarf_Attribute location;
	Dwarf_Op *steps;
	size_t count;

	*offset = 0;
	if (die_is_compact(member))
		return die_number(member, DW_AT_data_member_location, offset) ||
		       !die_has(member, DW_AT_data_member_location);
	if (!dwarf_attr(member, DW_AT_data_member_location, &location))
		return true;
	if (attribute_number(&location, offset))
		return true;
	if (dwarf_getlocation(&location, &steps, &count) != 0 || count != 1 ||
	    (steps->atom != DW_OP_plus_uconst && steps->atom != DW_OP_constu))
		return false;
	*offset = steps->number;
	return true;
}

/*
 * DW_AT_bit_offset counts from the highest bit of a storage unit to the highest of the field. It is
 * negative where a packed field sticks out of its unit, which wrapping arithmetic gets right.
 */
static bool add_old_bit_offset(Dwarf_Die *member, uint64_t from_top, struct member_place *place,
			       struct error *err)
{
	uint64_t storage;
	Dwarf_Die type;

	if (die_is_big_endian(member)) {
		place->bit_offset += from_top;
		return true;
	}
	if (!die_number(member, DW_AT_byte_size, &storage)) {
		if (!die_type(member, &type, err) || !type_peel(&type, PEEL_TYPEDEFS, err))
			return false;
		if (die_is_void(&type) || !die_number(&type, DW_AT_byte_size, &storage))
			return fail_at_die(member, err, "the bit field's storage has no size");
	}
	place->bit_offset += 8 * storage - from_top - place->bit_size;
	return true;
}

bool member_place(Dwarf_Die *member, struct member_place *place, struct error *err)
{
	uint64_t offset, bits;

	*place = (struct member_place){ .fixed = member_byte_offset(member, &offset) };
	place->bit_offset = 8 * offset;
	if (die_has(member, DW_AT_bit_size))
		die_number(member, DW_AT_bit_size, &place->bit_size);
	if (die_has(member, DW_AT_data_bit_offset))
		place->fixed = die_number(member, DW_AT_data_bit_offset, &place->bit_offset);
	else if (place->bit_size && die_number(member, DW_AT_bit_offset, &bits) &&
		 !add_old_bit_offset(member, bits, place, err))
		return false;
	return (offset < TYPE_SIZE_MAX && place->bit_offset < 8 * TYPE_SIZE_MAX &&
		place->bit_size < TYPE_SIZE_MAX) ||
	       fail_at_die(member, err, "the member's offset or width is out of range");
}

/* Unless it is stated, it is 1 in Fortran, Ada and Pascal, and otherwise 0. */
static bool lower_bound(Dwarf_Die *subrange, uint64_t *lower)
{
	Dwarf_Die root = unit_root_of(subrange);
	uint64_t language = 0;
	Dwarf_Sword usual;

	if (die_has(subrange, DW_AT_lower_bound))
		return die_number(subrange, DW_AT_lower_bound, lower);
	if (!die_is_void(&root))
		die_number(&root, DW_AT_language, &language);
	*lower = dwarf_default_lower_bound((int)language, &usual) == 0 ? (uint64_t)usual : 0;
	return true;
}

bool subrange_count(Dwarf_Die *subrange, uint64_t *count)
{
	uint64_t lower, upper;

	if (die_number(subrange, DW_AT_count, count))
		return *count != UINT64_MAX;
	if (!die_number(subrange, DW_AT_upper_bound, &upper) || !lower_bound(subrange, &lower))
		return false;

	/* g++ gives an array of no elements the bound (size_t)-1. */
	bool empty = (int64_t)upper < (int64_t)lower ||
		     (upper == UINT32_MAX && die_address_size(subrange) == 4);
	*count = empty ? 0 : upper - lower + 1;
	return true;
}
