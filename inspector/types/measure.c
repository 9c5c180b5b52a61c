#include "inspector/types/measure.h"

#include <inttypes.h>
#include <stdio.h>

#include "inspector/dwarf/member.h"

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
	uint8_t address_size = 0;
	Dwarf_Die other;

	dwarf_diecu(pointer, &other, &address_size, NULL);
	*size = address_size;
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
		if (tag != DW_TAG_array_type && tag != DW_TAG_enumeration_type) {
			*size = SIZE_UNKNOWN;
			return true;
		}
		if (!scale_by_dimensions(&type, size, err) || !die_type(&type, &type, err))
			return false;
	}
	return die_is_void(&type) ? fail(err, ERR_BAD_INPUT, "arrays are nested too deeply")
				  : fail_too_deep(&type, err);
}

/* Only an enum of 64 bits leaves it to its type to say whether the top bit is a sign. */
static bool is_signed(Dwarf_Die type, bool *result, struct error *err)
{
	uint64_t encoding = 0;

	if (!die_type(&type, &type, err) || !type_peel(&type, PEEL_TYPEDEFS, err))
		return false;
	*result = !die_is_void(&type) && die_number(&type, DW_AT_encoding, &encoding) &&
		  encoding == DW_ATE_signed;
	return true;
}

bool enumerators_read(Dwarf_Die *type, struct buffer *enumerators, struct error *err)
{
	struct children each = children_of(type);
	bool has_sign;

	if (!is_signed(*type, &has_sign, err))
		return false;
	while (children_next(&each)) {
		if (each.tag != DW_TAG_enumerator)
			continue;

		struct enumerator enumerator = { die_name(&each.die) ?: "" };
		enumerator.bits = enumerator_value(&each.die, &enumerator.negative);
		enumerator.negative |= has_sign && (int64_t)enumerator.bits < 0;
		buffer_append(enumerators, &enumerator, sizeof enumerator);
	}
	return children_check(&each, err) && buffer_check(enumerators, err);
}

struct enumerator_text enumerator_format(const struct enumerator *enumerator)
{
	struct enumerator_text out;

	snprintf(out.text, sizeof out.text, "%s%" PRIu64, enumerator->negative ? "-" : "",
		 enumerator->negative ? -enumerator->bits : enumerator->bits);
	return out;
}
