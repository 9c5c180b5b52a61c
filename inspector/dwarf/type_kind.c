#include "inspector/dwarf/type_kind.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "inspector/dwarf/units.h"

static const char *const kind_names[TYPE_KIND_COUNT] = {
	NULL, "struct", "union", "class", "enum", "typedef", "base",
};

enum type_kind type_kind_of_tag(int tag)
{
	switch (tag) {
	case DW_TAG_structure_type:
		return TYPE_STRUCT;
	case DW_TAG_union_type:
		return TYPE_UNION;
	case DW_TAG_class_type:
		return TYPE_CLASS;
	case DW_TAG_enumeration_type:
		return TYPE_ENUM;
	case DW_TAG_typedef:
		return TYPE_TYPEDEF;
	case DW_TAG_base_type:
		return TYPE_BASE;
	default:
		return TYPE_NONE;
	}
}

const char *type_kind_name(enum type_kind kind)
{
	return kind_names[kind];
}

enum type_kind type_kind_parse(const char *word)
{
	for (enum type_kind kind = TYPE_STRUCT; kind < TYPE_KIND_COUNT; kind++)
		if (text_equal(word, kind_names[kind]))
			return kind;
	return TYPE_NONE;
}

bool type_is_declaration(Dwarf_Die *die)
{
	return die_flag(die, DW_AT_declaration) || die_has(die, DW_AT_signature);
}

struct type_id type_id_of(Dwarf *dwarf, Dwarf_Die *die)
{
	const char *prefix = "";
	struct type_id id;
	Dwarf_Half version;
	uint8_t type;

	if (!die_is_compact(die) && dwarf_cu_getdwarf(die->cu) != dwarf)
		prefix = "s";
	else if (!die_is_compact(die) &&
		 dwarf_cu_info(die->cu, &version, &type, NULL, NULL, NULL, NULL, NULL) == 0 &&
		 version < 5 && type == DW_UT_type)
		prefix = "t";
	snprintf(id.text, sizeof id.text, "%s%" PRIx64, prefix, die_offset(die));
	return id;
}

/* libdw takes any offset for that of a DIE, and decodes whatever is there. */
static bool starts_a_die(Dwarf_Die *die)
{
	Dwarf_Die at = unit_root_of(die);

	for (unsigned depth = 0; !die_is_void(&at) && at.addr != die->addr; depth++) {
		struct children each = children_of(&at);

		at = (Dwarf_Die){ 0 };
		while (depth < DIE_DEPTH_MAX && children_next(&each) &&
		       (uintptr_t)each.die.addr <= (uintptr_t)die->addr)
			at = each.die;
	}
	return !die_is_void(&at);
}

bool type_id_find(Dwarf *dwarf, struct compact_dwarf *compact, const char *id, Dwarf_Die *die,
		  struct error *err)
{
	Dwarf *holder = *id == 's' ? dwarf_getalt(dwarf) : dwarf;
	bool has_prefix = *id == 's' || *id == 't';
	uint64_t offset;

	if (!text_parse_address(id + has_prefix, &offset))
		return fail(err, ERR_BAD_REQUEST, "'%.100s' is not the id of a type", id);
	if (!holder || !(*id == 't' ? dwarf_offdie_types : dwarf_offdie)(holder, offset, die) ||
	    !starts_a_die(die))
		*die = (Dwarf_Die){ 0 };
	if (compact && !has_prefix && !compact_find(compact, offset, die, err))
		return false;
	return type_kind_of(die) != TYPE_NONE ||
	       fail(err, ERR_NOT_FOUND, "no type has id %.100s", id);
}
