#include "inspector/dwarf/enumerators.h"

#include <inttypes.h>
#include <stdio.h>

#include "inspector/dwarf/peel.h"

/* In an enum of 128 bits, clang writes even a small value as a block. */
static bool read_block(Dwarf_Block block, bool big_endian, bool has_sign,
		       struct enumerator *enumerator)
{
	if (block.length <= 8)
		return false;

	size_t high_size = block.length - 8;
	const uint8_t *high = big_endian ? block.data : block.data + 8;

	enumerator->bits =
		load_uint(big_endian ? block.data + high_size : block.data, 8, big_endian);
	enumerator->negative = has_sign && (int64_t)enumerator->bits < 0 && *high;
	for (size_t i = 0; i < high_size; i++)
		if (high[i] != (enumerator->negative ? UINT8_MAX : 0))
			return false;
	return true;
}

bool enumerator_read(Dwarf_Die *die, bool has_sign, struct enumerator *enumerator)
{
	Dwarf_Attribute constant;
	Dwarf_Block block;

	*enumerator = (struct enumerator){ die_name(die) ?: "" };
	if (die_is_compact(die)) {
		const struct compact_entry *entry = compact_entry_of(die);
		bool known = die_number(die, DW_AT_const_value, &enumerator->bits);

		enumerator->negative = (int64_t)enumerator->bits < 0 &&
				       (has_sign || entry_has(entry, SLOT_NEGATIVE));
		return known && !entry_has(entry, SLOT_WIDE);
	}
	if (!dwarf_attr(die, DW_AT_const_value, &constant))
		return false;
	if (!attribute_number(&constant, &enumerator->bits))
		return dwarf_formblock(&constant, &block) == 0 &&
		       read_block(block, die_is_big_endian(die), has_sign, enumerator);
	enumerator->negative =
		(int64_t)enumerator->bits < 0 && (has_sign || constant.form == DW_FORM_sdata ||
						  constant.form == DW_FORM_implicit_const);
	return true;
}

static bool is_signed(Dwarf_Die type, bool *result, struct error *err)
{
	uint64_t encoding = 0;

	if (!die_type(&type, &type, err) || !type_peel(&type, PEEL_TYPEDEFS, err))
		return false;
	*result = !die_is_void(&type) && die_number(&type, DW_AT_encoding, &encoding) &&
		  encoding == DW_ATE_signed;
	return true;
}

bool enumerators_read(Dwarf_Die *type, struct enumerator_array *enumerators, struct error *err)
{
	struct children each = children_of(type);
	bool has_sign;

	if (!is_signed(*type, &has_sign, err))
		return false;
	while (children_next(&each)) {
		if (each.tag != DW_TAG_enumerator)
			continue;

		struct enumerator enumerator;
		if (!enumerator_read(&each.die, has_sign, &enumerator))
			return fail(err, ERR_UNSUPPORTED,
				    "enumerator %.200s has no value that fits in 64 bits",
				    enumerator.name);
		array_push(enumerators, enumerator);
	}
	return children_check(&each, err) && array_check(enumerators, err);
}

struct enumerator_text enumerator_format(const struct enumerator *enumerator)
{
	struct enumerator_text out;

	snprintf(out.text, sizeof out.text, "%s%" PRIu64, enumerator->negative ? "-" : "",
		 enumerator->negative ? -enumerator->bits : enumerator->bits);
	return out;
}
