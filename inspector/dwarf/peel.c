#include "inspector/dwarf/peel.h"

bool tag_is_qualifier(int tag)
{
	return tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
	       tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type ||
	       tag == DW_TAG_immutable_type;
}

bool tag_is_pointer(int tag)
{
	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type || tag == DW_TAG_ptr_to_member_type;
}

bool type_peel(Dwarf_Die *type, unsigned layers, struct error *err)
{
	for (unsigned depth = 0; depth < DIE_DEPTH_MAX; depth++) {
		int tag = die_tag(type);

		if (!tag_is_qualifier(tag) && !(layers & PEEL_TYPEDEFS && tag == DW_TAG_typedef) &&
		    !(layers & PEEL_ARRAYS && tag == DW_TAG_array_type) &&
		    !(layers & PEEL_POINTERS &&
		      (tag_is_pointer(tag) || tag == DW_TAG_subroutine_type)))
			return true;
		if (!die_type(type, type, err))
			return false;
	}
	return die_is_void(type) || fail_too_deep(type, err);
}
