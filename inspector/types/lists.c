/* The lists of a file's units, types, functions and variables. */
#include "inspector/dwarf/units.h"
#include "inspector/types/definitions.h"
#include "inspector/types/describe.h"
#include "inspector/types/parameters.h"
#include "inspector/types/queries.h"
#include "inspector/types/spell.h"

static void describe_whole_unit(struct unit *unit, cJSON *item)
{
	static const char *const kinds[] = {
		[DW_UT_compile] = "compile",
		[DW_UT_type] = "type",
		[DW_UT_partial] = "partial",
		[DW_UT_skeleton] = "skeleton",
	};
	Dwarf_Off offset = dwarf_dieoffset(&unit->root) - dwarf_cuoffset(&unit->root),
		  next = offset;
	bool in_debug_types = unit->type == DW_UT_type && unit->version < 5;
	uint64_t signature;

	dwarf_next_unit(dwarf_cu_getdwarf(unit->root.cu), offset, &next, NULL, NULL, NULL, NULL,
			NULL, in_debug_types ? &signature : NULL, NULL);
	json_add_text(item, "name", die_name(&unit->root) ?: skeleton_dwo_name(&unit->root));
	json_add_text(item, "directory", die_text(&unit->root, DW_AT_comp_dir));
	json_add_text(item, "kind", kinds[unit->type]);
	json_add_uint(item, "offset", offset);
	json_add_uint(item, "size", next - offset);
	json_add_uint(item, "version", unit->version);
	json_add_text(item, "language", unit_language(&unit->root));
	json_add_text(item, "producer", die_text(&unit->root, DW_AT_producer));
	cJSON_AddBoolToObject(item, "supplementary", unit->supplementary);
}

bool query_units(struct query *query, struct error *err)
{
	struct type_index *index;
	struct page page;
	cJSON *item;

	if (!query_type_index(query, "build_id", &index, err) || !query_page(query, &page, err))
		return false;
	for (uint64_t i = page.first; i < index->units.count && !page.full; i++) {
		struct unit *unit = &index->units.items[i];

		if (query_wants_name(query, die_name(&unit->root)) && (item = page_add(&page, i)))
			describe_whole_unit(unit, item);
	}
	return true;
}

static bool list_variants(struct type_index *index, uint64_t position, struct page *page,
			  struct error *err)
{
	struct type_variants variants;

	if (!type_index_variants(index, &index->names.items[position], false, &variants, err))
		return false;
	for (size_t i = 0; i < variants.count; i++) {
		cJSON *item = page_add(page, position << VARIANT_BITS | i);

		if (item && !describe_identity(index, &variants.items[i].die, item, err))
			return false;
		if (item)
			json_add_uint(item, "definitions", variants.items[i].copies);
	}
	return true;
}

bool query_types(struct query *query, struct error *err)
{
	enum type_kind kind = TYPE_NONE;
	struct type_index *index;
	struct page page;

	if (!query_type_kind(query, &kind, err) ||
	    !query_type_index(query, "build_id", &index, err) ||
	    !type_index_check_whole(index, err) || !query_page(query, &page, err))
		return false;
	for (uint64_t i = page.first >> VARIANT_BITS; i < index->names.count && !page.full; i++) {
		const struct type_name *name = &index->names.items[i];

		if ((kind == TYPE_NONE || kind == name->kind) &&
		    query_wants_name(query, name->text) && !list_variants(index, i, &page, err))
			return fail_without_answer(query);
	}
	return true;
}

static void describe_address(const struct elf_image *image, const struct definition_place *location,
			     cJSON *item)
{
	const struct elf_section *section =
		location->per_thread ? NULL : location_section(image, location->address);

	json_add_text(item, "section", section ? section->name : NULL);
	describe_number(item, "offset",
			section ? location->address - section->address : SIZE_UNKNOWN);
	if (image->type == ET_REL || location->per_thread)
		cJSON_AddNullToObject(item, "address");
	else
		json_add_address(item, "address", location->address);
}

static bool describe_function(struct type_index *index, const struct definition *function,
			      cJSON *item, struct error *err)
{
	Dwarf_Die die = function->die;
	Dwarf_Attribute origin;

	/* An optimised instance may have lost parameters, or have them in another order. */
	for (unsigned i = 0; dwarf_attr(&die, DW_AT_abstract_origin, &origin); i++)
		if (i == DIE_DEPTH_MAX || !die_follow(&origin, &die))
			return fail(err, ERR_BAD_INPUT, "function %.200s has no valid origin",
				    function->name);
	json_add_uint(item, "size", function->location.size);
	return spell_to_json(index, die, function->name, item, "signature", err);
}

static bool describe_variable(struct type_index *index, const struct definition *variable,
			      cJSON *item, struct error *err)
{
	Dwarf_Die type = variable->die;
	uint64_t size;

	if (!die_type(&type, &type, err) || !type_size(index, type, &size, err))
		return false;
	describe_number(item, "size", size);
	cJSON_AddBoolToObject(item, "thread_local", variable->location.per_thread);
	return describe_use(index, type, variable->name, item, err);
}

static bool list_definitions(struct query *query, bool functions, struct error *err)
{
	const struct definitions *definitions;
	struct type_index *index;
	struct page page;

	if (!query_type_index(query, "build_id", &index, err) ||
	    !type_index_check_whole(index, err) ||
	    !definitions_of(index->file, query->catalog, &definitions, err) ||
	    !query_page(query, &page, err))
		return false;

	const struct definition_array *all =
		functions ? &definitions->functions : &definitions->variables;
	for (uint64_t i = page.first; i < all->count && !page.full; i++) {
		struct definition *definition = &all->items[i];
		cJSON *item = query_wants_name(query, definition->name) ? page_add(&page, i) : NULL;
		Dwarf_Die *die = &definition->die;

		if (!item)
			continue;
		json_add_text(item, "name", definition->name);
		json_add_text(item, "linkage_name", die_linkage_name(die));
		if (!(functions ? describe_function : describe_variable)(index, definition, item,
									 err))
			return fail_without_answer(query);
		describe_source(die, item);
		describe_address(&index->file->image, &definition->location, item);
		cJSON_AddBoolToObject(item, "external",
				      die_attribute(die, DW_AT_external, &(Dwarf_Attribute){ 0 }) !=
					      NULL);
		describe_unit(die, item);
	}
	return true;
}

bool query_functions(struct query *query, struct error *err)
{
	return list_definitions(query, true, err);
}

bool query_variables(struct query *query, struct error *err)
{
	return list_definitions(query, false, err);
}
