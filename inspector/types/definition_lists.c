/* The lists of a file's functions and variables. */
#include "inspector/types/definitions.h"
#include "inspector/types/describe.h"
#include "inspector/types/parameters.h"
#include "inspector/types/queries.h"
#include "inspector/types/spell.h"

static void describe_address(const struct elf_image *image, const struct range_map *sections,
			     const struct definition *definition, cJSON *item)
{
	const struct definition_place *location = &definition->location;
	bool is_placed = !location->per_thread && definition->code != CODE_INLINED;
	const struct elf_section *section =
		is_placed ? location_section(image, sections, location->address) : NULL;

	json_add_text(item, "section", section ? section->name : NULL);
	describe_number(item, "offset",
			section ? location->address - section->address : SIZE_UNKNOWN);
	if (image->type == ET_REL || !is_placed)
		cJSON_AddNullToObject(item, "address");
	else
		json_add_address(item, "address", location->address);
}

static void describe_origin(struct definition *definition, cJSON *item)
{
	if (definition_has_die(definition)) {
		describe_source(&definition->die, item);
	} else {
		json_add_text(item, "file", definition->file);
		describe_number(item, "line", definition->line ?: SIZE_UNKNOWN);
	}
	if (die_is_void(&definition->die))
		cJSON_AddNullToObject(item, "unit");
	else
		describe_unit(&definition->die, item);
}

static bool describe_variable(struct type_index *index, struct definition *variable, cJSON *item,
			      struct error *err)
{
	Dwarf_Die type = variable->die;
	uint64_t size;

	if (!die_type(&type, &type, err) || !type_size(index, type, &size, err))
		return false;
	describe_number(item, "size", size);
	cJSON_AddBoolToObject(item, "thread_local", variable->location.per_thread);
	describe_origin(variable, item);
	return describe_use(index, type, variable->name, item, err);
}

/* An alias takes the signature and the source of the function that it stands for. */
static bool describe_function(struct type_index *index, const struct definition_list *list,
			      struct definition *function, cJSON *item, struct error *err)
{
	static const char *const codes[CODE_COUNT] = { "described", "folded",   "inlined",
						       "alias",     "assembly", "undescribed" };
	struct definition other = { .name = NULL };

	if (function->same_as && !definition_list_get(list, function->same_as - 1, &other, err))
		return false;

	struct definition *source = function->code == CODE_ALIAS && other.name ? &other : function;
	Dwarf_Die die = source->die;
	if (!definition_has_die(source))
		json_add_text(item, "signature", function->name);
	else if (!function_origin(&die, function->name, err) ||
		 !spell_to_json(index, die, function->name, item, "signature", err))
		return false;
	json_add_text(item, "code", codes[function->code]);
	if (other.name)
		json_add_text(item, "same_as", other.name);
	json_add_uint(item, "size", function->location.size);
	describe_origin(source, item);
	return true;
}

/* Goes through one kind of list, in order of name. */
struct lister {
	enum definition_kind kind;
	struct definition_list list;
	size_t position;
	const char *name; /* there; NULL at the end */
};

static bool describe_definition(struct type_index *index, const struct range_map *sections,
				const struct lister *lister, struct definition *definition,
				cJSON *item, struct error *err)
{
	json_add_text(item, "name", definition->name);
	json_add_text(item, "linkage_name",
		      definition_has_die(definition) ? die_linkage_name(&definition->die) : NULL);
	if (lister->kind == DEFINITION_VARIABLE
		    ? !describe_variable(index, definition, item, err)
		    : !describe_function(index, &lister->list, definition, item, err))
		return false;
	describe_address(&index->file->image, sections, definition, item);
	cJSON_AddBoolToObject(item, "external", definition_is_external(definition));
	return true;
}

static bool lister_seek(struct lister *lister, uint64_t position, struct error *err)
{
	while (lister->kind == DEFINITION_INLINE_FUNCTION && position < lister->list.count &&
	       definition_list_code(&lister->list, position) != CODE_INLINED)
		position++;
	lister->position = position;
	lister->name = NULL;
	return position >= lister->list.count ||
	       definition_list_name(&lister->list, position, &lister->name, err);
}

/* Whichever has the next name; NULL at the end of both. */
static struct lister *next_lister(struct lister *placed, struct lister *inlined)
{
	if (placed->name && (!inlined->name || strcmp(placed->name, inlined->name) <= 0))
		return placed;
	return inlined->name ? inlined : NULL;
}

/* Cursors count only what can be listed, as an index has more copies of inline functions. */
static bool fill_page(struct query *query, struct type_index *index, struct lister *placed,
		      struct lister *inlined, struct error *err)
{
	SCOPED(range_map_fini) struct range_map sections = { 0 };
	struct definition definition;
	struct page page;

	if (!query_page(query, &page, err) ||
	    !location_map_sections(&index->file->image, &sections, err))
		return false;

	uint64_t position = inlined->list.count ? 0 : page.first;
	if (!lister_seek(placed, position, err) || !lister_seek(inlined, 0, err))
		return false;
	for (struct lister *next; !page.full && (next = next_lister(placed, inlined)); position++) {
		cJSON *item;

		if (position >= page.first && query_wants_name(query, next->name) &&
		    (item = page_add(&page, position)) &&
		    (!definition_list_get(&next->list, next->position, &definition, err) ||
		     !describe_definition(index, &sections, next, &definition, item, err)))
			return false;
		if (!lister_seek(next, next->position + 1, err))
			return false;
	}
	return true;
}

static bool list_definitions(struct query *query, enum definition_kind kind, struct error *err)
{
	struct lister placed = { kind }, inlined = { DEFINITION_INLINE_FUNCTION };
	bool wants_inlined = false;
	struct type_index *index;

	if (!query_flag(query, "inlined", &wants_inlined, err) ||
	    !query_type_index(query, "build_id", &index, err) ||
	    !type_index_check_whole(index, err) ||
	    !definition_list_of(index, query->catalog, kind, &placed.list, err) ||
	    (wants_inlined && kind == DEFINITION_FUNCTION &&
	     !definition_list_of(index, query->catalog, inlined.kind, &inlined.list, err)))
		return false;
	return fill_page(query, index, &placed, &inlined, err) || fail_without_answer(query);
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
