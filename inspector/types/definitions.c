#include "inspector/types/definitions.h"

#include "inspector/dwarf/units.h"
#include "inspector/types/index.h"

struct collector {
	struct type_index *index;
	struct definitions *definitions;
	struct locator locator;
	struct buffer qualified;
};

static bool note_definition(void *context, const struct walk_step *step, struct error *err)
{
	struct collector *collector = context;
	struct definition found = { *step->die };
	bool is_function = step->tag == DW_TAG_subprogram, located;

	if (!locator_find(&collector->locator, step->die, &found.location, &located, err))
		return false;
	if (!located)
		return true;
	if (!scopes_name(&collector->index->scopes, step->die, &collector->qualified, &found.name,
			 err))
		return false;
	if (!found.name)
		return true;

	struct definition *slot = array_extend(is_function ? &collector->definitions->functions
							   : &collector->definitions->variables,
					       1);
	if (!slot)
		return fail_no_memory(err);
	found.owns_name = collector->qualified.size;
	if (found.owns_name)
		found.name = strdup(found.name);
	*slot = found;
	return found.name || fail_no_memory(err);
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

static void list_fini(struct definition_array *list)
{
	ARRAY_FOREACH(each, list)
		definition_fini(each);
	array_fini(list);
}

static void definitions_free(void *attachment)
{
	struct definitions *definitions = attachment;

	list_fini(&definitions->functions);
	list_fini(&definitions->variables);
	free(definitions);
}
DEFINE_AUTO_FREE(struct definitions, definitions_free)

static bool definitions_build(struct debug_file *file, struct catalog *catalog, void **out,
			      struct error *err)
{
	AUTO(definitions_free) struct definitions *definitions = calloc(1, sizeof *definitions);
	struct collector collector = { .definitions = definitions, .locator = { file } };

	if (!definitions)
		return fail_no_memory(err);

	bool done =
		type_index_of(file, catalog, &collector.index, err) &&
		units_walk(&collector.index->units, WALK_LOCALS, note_definition, &collector, err);
	locator_fini(&collector.locator);
	buffer_fini(&collector.qualified);
	if (!done)
		return false;
	sort_distinct(&definitions->functions);
	sort_distinct(&definitions->variables);
	*out = TAKE(definitions);
	return true;
}

bool definitions_of(struct debug_file *file, struct catalog *catalog,
		    const struct definitions **out, struct error *err)
{
	static const struct attachment_type type = { definitions_build, definitions_free };

	return debug_file_attachment(file, &type, catalog, (void **)out, err);
}
