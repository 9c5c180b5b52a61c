#include "inspector/dwarf/member.h"

#include "inspector/dwarf/peel.h"

bool member_takes_room(Dwarf_Die *child, int tag)
{
	return tag == DW_TAG_inheritance ||
	       (tag == DW_TAG_member && !dwarf_hasattr(child, DW_AT_declaration));
}

/* DWARF 2 has an expression even for a constant offset. */
static bool byte_offset(Dwarf_Die *member, uint64_t *offset)
{
	Dwarf_Attribute location;
	Dwarf_Op *steps;
	size_t count;

	*offset = 0;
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

	*place = (struct member_place){ .fixed = byte_offset(member, &offset) };
	place->bit_offset = 8 * offset;
	if (dwarf_hasattr(member, DW_AT_bit_size))
		die_number(member, DW_AT_bit_size, &place->bit_size);
	if (dwarf_hasattr(member, DW_AT_data_bit_offset))
		place->fixed = die_number(member, DW_AT_data_bit_offset, &place->bit_offset);
	else if (place->bit_size && die_number(member, DW_AT_bit_offset, &bits) &&
		 !add_old_bit_offset(member, bits, place, err))
		return false;
	return (offset < TYPE_SIZE_MAX && place->bit_offset < 8 * TYPE_SIZE_MAX &&
		place->bit_size < TYPE_SIZE_MAX) ||
	       fail_at_die(member, err, "the member's offset or width is out of range");
}

/* Unless it is stated, it is 1 in Fortran, Ada and Pascal, and otherwise 0. */
static bool lower_bound(Dwarf_Die *subrange, Dwarf_Die *root, uint64_t *lower)
{
	Dwarf_Sword usual;

	if (dwarf_hasattr(subrange, DW_AT_lower_bound))
		return die_number(subrange, DW_AT_lower_bound, lower);
	*lower = dwarf_default_lower_bound(dwarf_srclang(root), &usual) == 0 ? (uint64_t)usual : 0;
	return true;
}

bool subrange_count(Dwarf_Die *subrange, uint64_t *count)
{
	uint64_t lower, upper;
	uint8_t address_size;
	Dwarf_Die root;

	if (die_number(subrange, DW_AT_count, count))
		return *count != UINT64_MAX;
	if (!die_number(subrange, DW_AT_upper_bound, &upper) ||
	    !dwarf_diecu(subrange, &root, &address_size, NULL) ||
	    !lower_bound(subrange, &root, &lower))
		return false;

	/* g++ gives an array of no elements the bound (size_t)-1. */
	bool empty = (int64_t)upper < (int64_t)lower || (address_size == 4 && upper == UINT32_MAX);
	*count = empty ? 0 : upper - lower + 1;
	return true;
}
