#include "inspector/types/measure.h"

#include "inspector/dwarf/member.h"

bool type_resolve(struct type_index *index, Dwarf_Die *type, struct error *err)
{
	return type_peel(type, PEEL_TYPEDEFS, err) && type_index_complete(index, type, err);
}

static bool scale(Dwarf_Die *type, uint64_t factor, uint64_t *product, struct error *err)
{
	return (!__builtin_mul_overflow(*product, factor, product) && *product < TYPE_SIZE_MAX) ||
	       fail_at_die(type, err, "the type's size is out of range");
}

static bool scale_by_dimensions(Dwarf_Die *array, uint64_t *product, struct error *err)
{
	struct children each = children_of(array);
	uint64_t count;

	while (children_next(&each))
		if (each.tag == DW_TAG_subrange_type &&
		    !scale(array, subrange_count(&each.die, &count) ? count : 0, product, err))
			return false;
	return children_check(&each, err);
}

static bool pointer_size(Dwarf_Die *pointer, uint64_t *size, struct error *err)
{
	Dwarf_Die other;

	*size = die_address_size(pointer);
	if (die_tag(pointer) != DW_TAG_ptr_to_member_type)
		return true;
	if (!die_type(pointer, &other, err) || !type_peel(&other, PEEL_TYPEDEFS, err))
		return false;
	/* A pointer to a method also holds an adjustment to `this`. */
	if (die_tag(&other) == DW_TAG_subroutine_type)
		*size *= 2;
	return true;
}

bool type_size(struct type_index *index, Dwarf_Die type, uint64_t *size, struct error *err)
{
	uint64_t own;

	*size = 1;
	for (unsigned depth = 0; depth < DIE_DEPTH_MAX; depth++) {
		if (!type_resolve(index, &type, err))
			return false;

		int tag = die_tag(&type);
		if (tag && tag != DW_TAG_subroutine_type &&
		    die_number(&type, DW_AT_byte_size, &own))
			return scale(&type, own, size, err);
		if (tag_is_pointer(tag) || tag == DW_TAG_unspecified_type)
			return pointer_size(&type, &own, err) && scale(&type, own, size, err);
		/* An array whose data is elsewhere, as in Fortran, is stored as a descriptor. */
		if ((tag != DW_TAG_array_type && tag != DW_TAG_enumeration_type) ||
		    die_has(&type, DW_AT_data_location)) {
			*size = SIZE_UNKNOWN;
			return true;
		}
		if (!scale_by_dimensions(&type, size, err) || !die_type(&type, &type, err))
			return false;
	}
	return die_is_void(&type) ? fail(err, ERR_BAD_INPUT, "arrays are nested too deeply")
				  : fail_too_deep(&type, err);
}
