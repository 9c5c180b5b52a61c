#include "inspector/dwarf/member.h"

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
	/* Not dwarf_formudata(), which before DWARF 4 takes these for offsets into a section. */
	if (location.form == DW_FORM_data4 || location.form == DW_FORM_data8)
		location.code = DW_AT_byte_size;
	if (dwarf_formudata(&location, offset) == 0)
		return true;
	if (dwarf_getlocation(&location, &steps, &count) != 0 || count != 1 ||
	    (steps->atom != DW_OP_plus_uconst && steps->atom != DW_OP_constu))
		return false;
	*offset = steps->number;
	return true;
}

static bool is_big_endian(Dwarf_Die *die)
{
	const char *ident = elf_getident(dwarf_getelf(dwarf_cu_getdwarf(die->cu)), NULL);

	return ident && ident[EI_DATA] == ELFDATA2MSB;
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

	if (is_big_endian(member)) {
		place->bit_offset += from_top;
		return true;
	}
	if (!die_number(member, DW_AT_byte_size, &storage)) {
		if (!die_type(member, &type, err))
			return false;
		if (die_is_void(&type) || dwarf_peel_type(&type, &type) != 0 ||
		    !die_number(&type, DW_AT_byte_size, &storage))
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

bool subrange_count(Dwarf_Die *subrange, uint64_t *count)
{
	uint64_t lower = 0, upper;
	uint8_t address_size = 8;
	Dwarf_Die root;

	if (die_number(subrange, DW_AT_count, count))
		return *count != UINT64_MAX;
	if (!die_number(subrange, DW_AT_upper_bound, &upper))
		return false;
	die_number(subrange, DW_AT_lower_bound, &lower);
	dwarf_diecu(subrange, &root, &address_size, NULL);
	/* g++ gives an array of no elements the bound (size_t)-1. */
	*count = address_size == 4 && upper == UINT32_MAX ? 0 : upper - lower + 1;
	return true;
}

uint64_t enumerator_value(Dwarf_Die *enumerator, bool *negative)
{
	Dwarf_Attribute constant;
	Dwarf_Word value = 0;

	*negative = false;
	if (dwarf_formudata(dwarf_attr(enumerator, DW_AT_const_value, &constant), &value) == 0)
		*negative = (int64_t)value < 0 && (constant.form == DW_FORM_sdata ||
						   constant.form == DW_FORM_implicit_const);
	return value;
}
