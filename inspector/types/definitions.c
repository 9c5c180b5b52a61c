#include "inspector/types/definitions.h"

#include "inspector/types/symbol_functions.h"

static bool add_to(struct definitions *definitions, struct definition_array *list,
		   struct definition definition, struct error *err)
{
	struct definition *slot = array_extend(list, 1);

	if (!slot)
		return fail_no_memory(err);
	definition.owns_name = definitions->qualified.size;
	if (definition.owns_name)
		definition.name = strdup(definition.name);
	*slot = definition;
	return definition.name || fail_no_memory(err);
}

bool definitions_add(struct definitions *definitions, enum definition_kind kind,
		     struct definition definition, struct error *err)
{
	return add_to(definitions, &definitions->lists[kind], definition, err);
}

static bool is_unplaced(Dwarf_Die *function)
{
	return !die_has(function, DW_AT_declaration) && !die_has(function, DW_AT_inline) &&
	       !die_has(function, DW_AT_low_pc) && !die_has(function, DW_AT_ranges);
}

static bool is_in_assembly(struct definitions *definitions, Dwarf_Die *function)
{
	if (definitions->cu != function->cu) {
		Dwarf_Die root = unit_root_of(function);

		definitions->cu = function->cu;
		definitions->in_assembly = unit_is_assembly(&root);
	}
	return definitions->in_assembly;
}

bool definitions_note(struct definitions *definitions, Dwarf_Die *die, bool local,
		      struct definition **added, struct error *err)
{
	bool is_function = die_tag(die) == DW_TAG_subprogram, located;
	struct definition found = { *die, .local = local };

	*added = NULL;
	if (!locator_find(&definitions->locator, die, &found.location, &located, err))
		return false;
	if (!located && !(is_function && is_unplaced(die)))
		return true;
	if (!scopes_name(definitions->scopes, die, &definitions->qualified, &found.name, err))
		return false;
	if (!found.name)
		return true;
	if (!located)
		return add_to(definitions, &definitions->unplaced, found, err);
	if (is_function && is_in_assembly(definitions, die))
		found.code = CODE_ASSEMBLY;

	enum definition_kind kind = is_function ? DEFINITION_FUNCTION : DEFINITION_VARIABLE;
	if (!definitions_add(definitions, kind, found, err))
		return false;
	*added = &definitions->lists[kind].items[definitions->lists[kind].count - 1];
	return true;
}

static int by_name(const void *left, const void *right)
{
	const struct definition *a = left, *b = right;

	return strcmp(a->name, b->name) ?: COMPARE(a->location.address, b->location.address);
}

static void definition_fini(struct definition *definition)
{
	if (definition->owns_name)
		free((char *)definition->name);
	free((char *)definition->file);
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

static int by_name_and_entry(const void *left, const void *right)
{
	const struct definition *a = left, *b = right;
	uint64_t a_offset = die_offset(&a->die), b_offset = die_offset(&b->die);

	return strcmp(a->name, b->name) ?: COMPARE(a_offset, b_offset);
}

static uint64_t function_key(struct definition *function)
{
	return hash_text(function_line(&function->die), function->name);
}

static bool mark_inlined(struct definitions *definitions, struct error *err)
{
	SCOPED(key_map_fini) struct key_map listed = { 0 };

	ARRAY_FOREACH(function, &definitions->lists[DEFINITION_FUNCTION])
		if (definition_has_die(function) &&
		    !key_map_put(&listed, function_key(function), 0, err))
			return false;
	ARRAY_FOREACH(function, &definitions->lists[DEFINITION_INLINE_FUNCTION]) {
		uint64_t key = function_key(function);

		if (!key_map_find(&listed, key))
			function->code = CODE_INLINED;
		if (!key_map_put(&listed, key, 0, err))
			return false;
	}
	return true;
}

bool definitions_finish(struct definitions *definitions, struct debug_file *file,
			struct catalog *catalog, const struct unit_array *units, struct error *err)
{
	struct definition_array *lists = definitions->lists;
	struct unplaced_functions unplaced = { &definitions->unplaced,
					       &lists[DEFINITION_INLINE_FUNCTION] };

	if (!symbol_functions_add(file, catalog, units, unplaced, &lists[DEFINITION_FUNCTION], err))
		return false;
	sort_distinct(&lists[DEFINITION_FUNCTION]);
	sort_distinct(&lists[DEFINITION_VARIABLE]);
	array_sort(&lists[DEFINITION_INLINE_FUNCTION], by_name_and_entry);
	return symbol_functions_link(&lists[DEFINITION_FUNCTION], err) &&
	       mark_inlined(definitions, err);
}

static void list_fini(struct definition_array *list)
{
	ARRAY_FOREACH(each, list)
		definition_fini(each);
	array_fini(list);
}

void definitions_fini(struct definitions *definitions)
{
	for (size_t i = 0; i < COUNT_OF(definitions->lists); i++)
		list_fini(&definitions->lists[i]);
	list_fini(&definitions->unplaced);
	locator_fini(&definitions->locator);
	buffer_fini(&definitions->qualified);
	key_map_fini(&definitions->inlined);
}

static void attachment_fini(void *attachment)
{
	definitions_fini(attachment);
}

static bool note_inline_function(struct definitions *definitions, Dwarf_Die *die, struct error *err)
{
	struct definition function = { *die };

	if (!scopes_name(definitions->scopes, die, &definitions->qualified, &function.name, err))
		return false;

	uint64_t key = hash_text(function_line(die), function.name);
	return !function.name || key_map_find(&definitions->inlined, key) ||
	       (key_map_put(&definitions->inlined, key, 0, err) &&
		definitions_add(definitions, DEFINITION_INLINE_FUNCTION, function, err));
}

bool definitions_visit(void *context, const struct walk_step *step, struct error *err)
{
	struct definition *added;

	if (step->tag == DW_TAG_subprogram && die_has(step->die, DW_AT_inline) &&
	    !note_inline_function(context, step->die, err))
		return false;
	return definitions_note(context, step->die, step->local, &added, err);
}

static bool attachment_init(void *attachment, struct debug_file *file, struct catalog *catalog,
			    struct error *err)
{
	struct definitions *definitions = attachment;
	struct type_index *index;

	if (!type_index_of(file, catalog, &index, err))
		return false;
	*definitions = (struct definitions){ &index->scopes, { file } };
	return units_walk(&index->units, WALK_LOCALS, definitions_visit, definitions, err) &&
	       definitions_finish(definitions, file, catalog, &index->units, err);
}

bool definition_list_of(struct type_index *index, struct catalog *catalog,
			enum definition_kind kind, struct definition_list *list, struct error *err)
{
	static const struct attachment_type type = { sizeof(struct definitions), attachment_init,
						     attachment_fini };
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

/* A function that has no DIE is stored as one all the same. */
static void read_stand_in(struct definition *function)
{
	Dwarf_Die *die = &function->die;
	uint64_t line;

	function->file = die_source(die, &line);
	function->line = (uint32_t)line;
	function->is_global = die_is_external(die);
	*die = function->code == CODE_ASSEMBLY ? unit_root_of(die) : (Dwarf_Die){ 0 };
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
		.code = definition_list_code(list, position),
		.same_as = (uint32_t)packed_cell(table, position, SYMBOL_SAME_AS),
	};
	if (definition->same_as > list->count)
		return compact_reject(list->compact, "a function is missing", err);
	if (!compact_shape_die(list->compact, packed_cell(table, position, SYMBOL_UNIT),
			       packed_cell(table, position, SYMBOL_SHAPE), &definition->die, err))
		return false;
	definition->name = die_name(&definition->die);
	if (!definition_has_die(definition))
		read_stand_in(definition);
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

enum function_code definition_list_code(const struct definition_list *list, size_t position)
{
	return list->table ? packed_cell(list->table, position, SYMBOL_CODE) % CODE_COUNT
			   : list->items[position].code;
}

bool function_origin(Dwarf_Die *function, const char *name, struct error *err)
{
	for (unsigned i = 0; die_has(function, DW_AT_abstract_origin); i++)
		if (i == DIE_DEPTH_MAX || !die_reference(function, DW_AT_abstract_origin, function))
			return fail(err, ERR_BAD_INPUT, "function %.200s has no valid origin",
				    name);
	return true;
}
