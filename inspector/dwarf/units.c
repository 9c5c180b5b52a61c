#include "inspector/dwarf/units.h"

#include "base/key_map.h"
#include "base/text.h"

static void measure_unit(struct unit *unit)
{
	bool in_debug_types = unit->type == DW_UT_type && unit->version < 5;
	Dwarf_Off next = unit->offset = dwarf_dieoffset(&unit->root) - dwarf_cuoffset(&unit->root);
	uint64_t signature;

	dwarf_next_unit(dwarf_cu_getdwarf(unit->root.cu), unit->offset, &next, NULL, NULL, NULL,
			NULL, NULL, in_debug_types ? &signature : NULL, NULL);
	unit->size = next - unit->offset;
}

static bool add_unit(Dwarf_CU *cu, bool supplementary, struct unit_array *units, struct error *err)
{
	struct unit unit = { .supplementary = supplementary };
	Dwarf_Half version;

	if (dwarf_cu_info(cu, &version, &unit.type, &unit.root, NULL, NULL, NULL, NULL) != 0)
		return fail(err, ERR_BAD_INPUT, "a DWARF unit: %s", dwarf_errmsg(-1));
	if (version < 2 || version > 5 || unit.type < DW_UT_compile || unit.type > DW_UT_split_type)
		return fail(err, ERR_UNSUPPORTED, "a DWARF unit has version %u and type %u",
			    version, unit.type);
	if (die_tag(&unit.root) == DW_TAG_invalid)
		return fail_at_die(&unit.root, err, "it is malformed or cut short");
	unit.version = (uint8_t)version;
	if (unit.type == DW_UT_split_compile || unit.type == DW_UT_split_type)
		unit.type = unit.type == DW_UT_split_type ? DW_UT_type : DW_UT_compile;
	if ((unit.dwo_name = skeleton_dwo_name(&unit.root)))
		unit.type = DW_UT_skeleton;
	measure_unit(&unit);
	return array_add(units, err, unit);
}

/* A supplement serves many files, so only the units that this one imports are its own. */
static bool add_imports(Dwarf *dwarf, struct unit_array *units, struct error *err)
{
	SCOPED(key_map_fini) struct key_map seen = { 0 };

	for (size_t i = 0; i < units->count; i++) {
		struct children each = children_of(&units->items[i].root);

		while (children_next(&each)) {
			Dwarf_Attribute import;
			Dwarf_Die root;

			if (each.tag != DW_TAG_imported_unit)
				continue;
			if (!die_follow(dwarf_attr(&each.die, DW_AT_import, &import), &root))
				return fail_at_die(&each.die, err, "it imports no valid unit");
			if (dwarf_cu_getdwarf(root.cu) == dwarf ||
			    key_map_find(&seen, (uintptr_t)root.cu))
				continue;
			if (!key_map_put(&seen, (uintptr_t)root.cu, 0, err) ||
			    !add_unit(root.cu, true, units, err))
				return false;
		}
		if (!children_check(&each, err))
			return false;
	}
	return true;
}

bool units_collect(Dwarf *dwarf, const struct skeletons *skeletons, struct unit_array *units,
		   struct error *err)
{
	Dwarf_CU *cu = NULL;
	Dwarf_Die root;
	int result;

	while ((result = dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &root, NULL)) == 0) {
		const struct skeleton *skeleton = skeletons_find(skeletons, &root);

		if (!(skeleton && skeleton->joined) && !add_unit(cu, false, units, err))
			return false;
	}
	if (result < 0)
		return fail(err, ERR_BAD_INPUT, "DWARF unit %zu: %s", units->count,
			    dwarf_errmsg(-1));
	return !dwarf_getalt(dwarf) || add_imports(dwarf, units, err);
}

bool units_collect_compact(struct compact_dwarf *dwarf, struct unit_array *units, struct error *err)
{
	const struct packed_table *table = &dwarf->tables[SECTION_UNITS];

	for (uint32_t i = 0; i < table->count; i++) {
		struct unit unit = {
			.offset = packed_cell(table, i, UNIT_OFFSET),
			.size = packed_cell(table, i, UNIT_SIZE),
			.type = (uint8_t)packed_cell(table, i, UNIT_TYPE),
			.version = (uint8_t)packed_cell(table, i, UNIT_VERSION),
		};

		if (unit.version > 5 || (unit.type != DW_UT_compile && unit.type != DW_UT_partial))
			return compact_reject(dwarf, "a unit is of no known kind", err);
		if (!compact_shape_die(dwarf, i, packed_cell(table, i, UNIT_ROOT_SHAPE), &unit.root,
				       err) ||
		    !array_add(units, err, unit))
			return false;
	}
	return true;
}

Dwarf_Die unit_root_of(Dwarf_Die *die)
{
	Dwarf_Die root;

	if (die_is_compact(die))
		return compact_root_of(die);
	return dwarf_diecu(die, &root, NULL, NULL) ? root : (Dwarf_Die){ 0 };
}

const char *unit_language(Dwarf_Die *root)
{
	/* By their DW_LANG codes, the later of which libdw's header may lack. */
	static const char *const names[] = {
		[0x01] = "C89",        [0x02] = "C",           [0x03] = "Ada 83",
		[0x04] = "C++",        [0x07] = "Fortran 77",  [0x08] = "Fortran 90",
		[0x09] = "Pascal",     [0x0c] = "C99",         [0x0d] = "Ada 95",
		[0x0e] = "Fortran 95", [0x10] = "Objective-C", [0x11] = "Objective-C++",
		[0x13] = "D",          [0x15] = "OpenCL",      [0x16] = "Go",
		[0x18] = "Haskell",    [0x19] = "C++03",       [0x1a] = "C++11",
		[0x1b] = "OCaml",      [0x1c] = "Rust",        [0x1d] = "C11",
		[0x1e] = "Swift",      [0x1f] = "Julia",       [0x21] = "C++14",
		[0x22] = "Fortran 03", [0x23] = "Fortran 08",  [0x27] = "Zig",
		[0x2a] = "C++17",      [0x2b] = "C++20",       [0x2c] = "C17",
		[0x31] = "assembly",
	};
	uint64_t code;

	if (die_is_void(root) || !die_number(root, DW_AT_language, &code))
		return NULL;
	if (code == DW_LANG_Mips_Assembler)
		return "assembly";
	return code < COUNT_OF(names) && names[code] ? names[code] : "other";
}

bool unit_is_assembly(Dwarf_Die *root)
{
	return text_equal(unit_language(root) ?: "", "assembly");
}

bool unit_has_scopes(Dwarf_Die *root)
{
	const char *language = unit_language(root);

	return !language || !text_lists_word("C11 C99 C89 C C17 assembly", language);
}

struct walk {
	enum walk_reach reach;
	bool has_scopes;
	walk_visitor *visit;
	void *context;
	uintptr_t furthest;
};

bool walk_enters(enum walk_reach reach, bool has_scopes, int tag)
{
	switch (tag) {
	case DW_TAG_namespace:
	case DW_TAG_module:
		return true;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		return has_scopes;
	case DW_TAG_subprogram:
	case DW_TAG_lexical_block:
		return reach == WALK_LOCALS;
	default:
		return false;
	}
}

static bool walk_children(struct walk *walk, Dwarf_Die *parent, unsigned depth, bool local,
			  struct error *err)
{
	struct children each = children_in_walk(parent, &walk->furthest);

	if (depth > DIE_DEPTH_MAX)
		return fail_too_deep(parent, err);
	while (children_next(&each)) {
		struct walk_step step = { &each.die, each.tag, depth ? parent : NULL, local };

		if (!walk->visit(walk->context, &step, err) ||
		    (walk_enters(walk->reach, walk->has_scopes, each.tag) &&
		     !walk_children(walk, &each.die, depth + 1,
				    local || each.tag == DW_TAG_subprogram, err)))
			return false;
	}
	return children_check(&each, err);
}

bool unit_walk(Dwarf_Die *root, enum walk_reach reach, walk_visitor *visit, void *context,
	       struct error *err)
{
	struct walk walk = { reach, unit_has_scopes(root), visit, context };

	return walk_children(&walk, root, 0, false, err);
}

bool units_walk(const struct unit_array *units, enum walk_reach reach, walk_visitor *visit,
		void *context, struct error *err)
{
	ARRAY_FOREACH(each, units)
		if (!unit_walk(&each->root, reach, visit, context, err))
			return false;
	return true;
}
