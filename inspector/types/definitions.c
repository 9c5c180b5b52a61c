#include "inspector/types/definitions.h"

#include "inspector/dwarf/units.h"

bool definitions_add(struct definitions *definitions, enum definition_kind kind,
		     struct definition definition, struct error *err)
{
	struct definition *slot = array_extend(&definitions->lists[kind], 1);

	if (!slot)
		return fail_no_memory(err);
	definition.owns_name = definitions->qualified.size;
	if (definition.owns_name)
		definition.name = strdup(definition.name);
	*slot = definition;
	return definition.name || fail_no_memory(err);
}

bool definitions_note(struct definitions *definitions, Dwarf_Die *die, bool local,
		      struct definition **added, struct error *err)
{
	struct definition found = { *die, .local = local };
	bool located;

	*added = NULL;
	if (!locator_find(&definitions->locator, die, &found.location, &located, err))
		return false;
	if (!located)
		return true;
	if (!scopes_name(definitions->scopes, die, &definitions->qualified, &found.name, err))
		return false;
	if (!found.name)
		return true;

	enum definition_kind kind =
		die_tag(die) == DW_TAG_subprogram ? DEFINITION_FUNCTION : DEFINITION_VARIABLE;
	if (!definitions_add(definitions, kind, found, err))
		return false;
	*added = &definitions->lists[kind].items[definitions->lists[kind].count - 1];
	return true;
}

static int by_name(const void *left, const void *right)
{
	const struct definition *a = left, *b = right;

	return strcmp(a->name, b->name)
		       ?: (a->location.address > b->location.address) -
				  (a->location.address < b->location.address);
}

static void definition_fini(struct definition *definition)
{
	if (definition->owns_name)
		free((char *)definition->name);
}

/* Each unit that uses a C++ inline function describes the one copy that the linker kept. */
static void sort_distinct(struct definition_array *list)
{
	struct definition *all = list->items;
	size_t count = list->count, kept = 1;

	if (!count)
		return;
	qsort(all, count, sizeof *all, by_name);
	for (size_t i = 1; i < count; i++)
		if (all[i].location.per_thread || by_name(&all[kept - 1], &all[i]) != 0)
			all[kept++] = all[i];
		else
			definition_fini(&all[i]);
	list->count = kept;
}

void definitions_sort(struct definitions *definitions)
{
	sort_distinct(&definitions->lists[DEFINITION_FUNCTION]);
	sort_distinct(&definitions->lists[DEFINITION_VARIABLE]);
	array_sort(&definitions->lists[DEFINITION_INLINE_FUNCTION], by_name);
}

void definitions_fini(struct definitions *definitions)
{
	for (size_t i = 0; i < COUNT_OF(definitions->lists); i++) {
		ARRAY_FOREACH(each, &definitions->lists[i])
			definition_fini(each);
		array_fini(&definitions->lists[i]);
	}
	locator_fini(&definitions->locator);
	buffer_fini(&definitions->qualified);
	key_map_fini(&definitions->inlined);
}

static void definitions_free(void *attachment)
{
	definitions_fini(attachment);
	free(attachment);
}
DEFINE_AUTO_FREE(struct definitions, definitions_free)

static bool note_inline_function(struct definitions *definitions, Dwarf_Die *die, struct error *err)
{
	struct definition function = { *die };

	if (!scopes_name(definitions->scopes, die, &definitions->qualified, &function.name, err))
		return false;

	uint64_t key = hash_text(inline_function_line(die), function.name);
	return !function.name || key_map_find(&definitions->inlined, key) ||
	       (key_map_put(&definitions->inlined, key, 0, err) &&
		definitions_add(definitions, DEFINITION_INLINE_FUNCTION, function, err));
}

static bool visit(void *context, const struct walk_step *step, struct error *err)
{
	struct definition *added;

	if (step->tag == DW_TAG_subprogram && die_has(step->die, DW_AT_inline) &&
	    !note_inline_function(context, step->die, err))
		return false;
	return definitions_note(context, step->die, step->local, &added, err);
}

static bool definitions_build(struct debug_file *file, struct catalog *catalog, void **out,
			      struct error *err)
{
	struct type_index *index;

	if (!type_index_of(file, catalog, &index, err))
		return false;

	AUTO(definitions_free) struct definitions *definitions = malloc(sizeof *definitions);
	if (!definitions)
		return fail_no_memory(err);
	*definitions = (struct definitions){ &index->scopes, { file } };
	if (!units_walk(&index->units, WALK_LOCALS, visit, definitions, err))
		return false;
	definitions_sort(definitions);
	*out = TAKE(definitions);
	return true;
}

bool definition_list_of(struct type_index *index, struct catalog *catalog,
			enum definition_kind kind, struct definition_list *list, struct error *err)
{
	static const struct attachment_type type = { definitions_build, definitions_free };
	struct definitions *definitions;

	if (index->compact) {
		const struct packed_table *table =
			&index->compact->tables[SECTION_FUNCTIONS + kind];

		*list = (struct definition_list){ table->count, NULL, index->compact, table };
		return true;
	}
	if (!debug_file_attachment(index->file, &type, catalog, (void **)&definitions, err))
		return false;
	*list = (struct definition_list){ definitions->lists[kind].count,
					  definitions->lists[kind].items };
	return true;
}

bool definition_list_get(const struct definition_list *list, size_t position,
			 struct definition *definition, struct error *err)
{
	const struct packed_table *table = list->table;

	if (!table) {
		*definition = list->items[position];
		return true;
	}
	*definition = (struct definition){
		.location = { unzigzag64(packed_cell(table, position, SYMBOL_ADDRESS)),
			      packed_cell(table, position, SYMBOL_SIZE),
			      packed_cell(table, position, SYMBOL_PER_THREAD) },
	};
	if (!compact_shape_die(list->compact, packed_cell(table, position, SYMBOL_UNIT),
			       packed_cell(table, position, SYMBOL_SHAPE), &definition->die, err))
		return false;
	definition->name = die_name(&definition->die);
	return definition->name || compact_reject(list->compact, "a definition has no name", err);
}

bool definition_list_name(const struct definition_list *list, size_t position, const char **name,
			  struct error *err)
{
	struct definition definition;

	if (list->table &&
	    (*name = compact_text(list->compact, packed_cell(list->table, position, SYMBOL_TEXT))))
		return true;
	if (!definition_list_get(list, position, &definition, err))
		return false;
	*name = definition.name;
	return true;
}

bool function_origin(Dwarf_Die *function, const char *name, struct error *err)
{
	for (unsigned i = 0; die_has(function, DW_AT_abstract_origin); i++)
		if (i == DIE_DEPTH_MAX || !die_reference(function, DW_AT_abstract_origin, function))
			return fail(err, ERR_BAD_INPUT, "function %.200s has no valid origin",
				    name);
	return true;
}
