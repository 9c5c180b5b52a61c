/* The lists of a file's units and types. */
#include "inspector/dwarf/units.h"
#include "inspector/types/describe.h"
#include "inspector/types/parameters.h"
#include "inspector/types/queries.h"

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
