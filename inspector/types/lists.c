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

	json_add_text(item, "name", die_name(&unit->root) ?: unit->dwo_name);
	json_add_text(item, "directory", die_text(&unit->root, DW_AT_comp_dir));
	json_add_text(item, "kind", kinds[unit->type]);
	json_add_uint(item, "offset", unit->offset);
	json_add_uint(item, "size", unit->size);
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

	if (!query_type_index(query, "build_id", &index, err) ||
	    !type_index_read_units(index, err) || !query_page(query, &page, err))
		return false;
	for (uint64_t i = page.first; i < index->units.count && !page.full; i++) {
		struct unit *unit = &index->units.items[i];

		if (query_wants_name(query, die_name(&unit->root)) && (item = page_add(&page, i)))
			describe_whole_unit(unit, item);
	}
	return true;
}

static bool list_variants(struct type_index *index, struct type_name *name, uint64_t position,
			  struct page *page, struct error *err)
{
	struct type_variants variants;

	if (!type_index_variants(index, name, false, &variants, err))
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

static bool list_types(struct query *query, struct error *err)
{
	enum type_kind kind = TYPE_NONE;
	struct type_index *index;
	struct page page;

	if (!query_type_kind(query, &kind, err) ||
	    !query_type_index(query, "build_id", &index, err) ||
	    !type_index_check_whole(index, err) || !query_page(query, &page, err))
		return false;
	for (uint64_t i = page.first >> VARIANT_BITS; i < index->names.count && !page.full; i++) {
		struct type_name *name;

		if (!type_index_name(index, i, &name, err) ||
		    ((kind == TYPE_NONE || kind == name->kind) &&
		     query_wants_name(query, name->text) &&
		     !list_variants(index, name, i, &page, err)))
			return fail_without_answer(query);
	}
	return true;
}

bool query_types(struct query *query, struct error *err)
{
	return query_with_type_indexes(query, list_types, err);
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

	if (!function_origin(&die, function->name, err))
		return false;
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

static bool describe_definition(struct type_index *index, struct definition *definition,
				enum definition_kind kind, cJSON *item, struct error *err)
{
	Dwarf_Die *die = &definition->die;

	json_add_text(item, "name", definition->name);
	json_add_text(item, "linkage_name", die_linkage_name(die));
	if (!(kind == DEFINITION_FUNCTION ? describe_function
					  : describe_variable)(index, definition, item, err))
		return false;
	describe_source(die, item);
	describe_address(&index->file->image, &definition->location, item);
	cJSON_AddBoolToObject(item, "external", die_is_external(die));
	describe_unit(die, item);
	return true;
}

static bool list_definitions(struct query *query, enum definition_kind kind, struct error *err)
{
	struct definition_list list;
	struct type_index *index;
	struct page page;

	if (!query_type_index(query, "build_id", &index, err) ||
	    !type_index_check_whole(index, err) ||
	    !definition_list_of(index, query->catalog, kind, &list, err) ||
	    !query_page(query, &page, err))
		return false;
	for (uint64_t i = page.first; i < list.count && !page.full; i++) {
		struct definition definition;
		const char *name;

		if (!definition_list_name(&list, i, &name, err))
			return fail_without_answer(query);

		cJSON *item = query_wants_name(query, name) ? page_add(&page, i) : NULL;
		if (item && (!definition_list_get(&list, i, &definition, err) ||
			     !describe_definition(index, &definition, kind, item, err)))
			return fail_without_answer(query);
	}
	return true;
}

static bool list_functions(struct query *query, struct error *err)
{
	return list_definitions(query, DEFINITION_FUNCTION, err);
}

static bool list_variables(struct query *query, struct error *err)
{
	return list_definitions(query, DEFINITION_VARIABLE, err);
}

bool query_functions(struct query *query, struct error *err)
{
	return query_with_type_indexes(query, list_functions, err);
}

bool query_variables(struct query *query, struct error *err)
{
	return query_with_type_indexes(query, list_variables, err);
}
