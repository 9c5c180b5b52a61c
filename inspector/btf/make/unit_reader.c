#include "inspector/btf/make/unit_reader.h"

#include "base/text.h"

enum {
	UNITS_IN_MEMORY = 64,
	SECTIONS_PER_UNIT = 256, /* as dropping their pages takes a look at every section */
	STEPS_AT_LEAST = 1 << 20,
	STEPS_PER_BYTE = 8, /* of the file */
};

struct unit_reader {
	struct type_graph *graph;
	const struct unit_plan *plan;
	struct quick_unit unit;
	ARRAY(Dwarf_Die) roots;  /* of the units in C, and then of those that they import */
	struct key_map imported; /* by die_key() */
};

static void unit_reader_fini(struct unit_reader *reader)
{
	quick_unit_fini(&reader->unit);
	array_fini(&reader->roots);
	key_map_fini(&reader->imported);
}

static bool add_import(struct unit_reader *reader, Dwarf_Die *import, struct error *err)
{
	Dwarf_Attribute link;
	Dwarf_Die root;

	if (!die_follow(dwarf_attr(import, DW_AT_import, &link), &root))
		return fail_at_die(import, err, "it imports no valid unit");
	return die_tag(&root) != DW_TAG_partial_unit ||
	       key_map_find(&reader->imported, die_key(&root)) ||
	       (key_map_put(&reader->imported, die_key(&root), 0, err) &&
		array_add(&reader->roots, err, root));
}

static bool visit(void *context, const struct walk_step *step, struct error *err)
{
	struct unit_reader *reader = context;

	switch (step->tag) {
	case DW_TAG_imported_unit:
		return add_import(reader, step->die, err);
	case DW_TAG_subprogram:
	case DW_TAG_variable:
		return reader->plan->offer(reader->plan->context, step, err);
	default:
		return !shape_is_node(step->die, step->tag) ||
		       type_graph_add(reader->graph, step->die, err);
	}
}

/* Assembly has no types, and what an assembler says of a function's prototype is not true. */
static bool choose_units(struct unit_reader *reader, struct debug_file *file, Dwarf *dwarf,
			 struct derived_note *note, struct error *err)
{
	AUTO_ARRAY struct unit_array units = { 0 };
	AUTO_BUFFER struct buffer languages = { 0 };
	const char *example = NULL;
	size_t left_out = 0;

	if (!units_collect(dwarf, &file->skeletons, &units, err))
		return false;
	ARRAY_FOREACH(unit, &units) {
		const char *language = unit_language(&unit->root) ?: "an unnamed language";

		if (die_tag(&unit->root) == DW_TAG_partial_unit || unit->type == DW_UT_skeleton ||
		    text_equal(language, "assembly"))
			continue;
		if (!unit_has_scopes(&unit->root)) {
			array_push(&reader->roots, unit->root);
			continue;
		}
		if (unit->type == DW_UT_type)
			continue;
		language = text_starts_with(language, "C++") ? "C++" : language;
		if (!strstr(buffer_text(&languages), language))
			buffer_printf(&languages, "%s%s", left_out ? ", " : "", language);
		example = example ?: die_name(&unit->root);
		left_out++;
	}
	if (left_out)
		derived_note_warn(note, "%zu %s left out, as %s cannot hold %s (%s%.150s)",
				  left_out, left_out == 1 ? "unit is" : "units are",
				  reader->plan->format, buffer_text(&languages),
				  left_out == 1 ? "" : "such as ", example ?: "unnamed");
	return array_check(&reader->roots, err);
}

static uint64_t size_with_supplement(const struct debug_file *file)
{
	const struct debug_file *supplement = debug_file_supplement(file);

	return debug_file_dwarf_image(file)->size +
	       (supplement ? debug_file_dwarf_image(supplement)->size : 0);
}

static bool read_units(struct unit_reader *reader, struct debug_file *file, Dwarf *dwarf,
		       struct derived_note *note, struct error *err)
{
	struct type_graph *graph = reader->graph;
	const struct elf_image *image = debug_file_dwarf_image(file);
	struct debug_sections sections = debug_sections_of(image);
	struct quick_unit *unit = &reader->unit;
	struct error unread;

	graph->reader.steps_left =
		STEPS_AT_LEAST + STEPS_PER_BYTE * (int64_t)size_with_supplement(file);
	if (!choose_units(reader, file, dwarf, note, err))
		return false;
	if (skeletons_warn(&file->skeletons, file->identity.name, &unread))
		derived_note_warn(note, "%s", unread.message);
	if (!reader->roots.count)
		return fail(err, ERR_BAD_INPUT, "it has no unit in C%s%s",
			    *note->warning ? ": " : "", note->warning);
	for (size_t i = 0; i < reader->roots.count; i++) {
		Dwarf_Die root = reader->roots.items[i];

		/* A kernel's DWARF is several times as large as all else that this takes. */
		if (i % (UNITS_IN_MEMORY + image->section_count / SECTIONS_PER_UNIT) == 0)
			debug_file_drop_dwarf_pages(file);
		if (!(quick_unit_open(unit, &root, &sections)
			      ? quick_unit_walk(unit, visit, reader, err)
			      : unit_walk(&root, WALK_LOCALS, visit, reader, err)) ||
		    !type_graph_merge(graph, unit, err))
			return false;
	}
	if (graph->incomplete_count)
		derived_note_warn(note,
				  "%s cannot hold the members of %zu of its types (such as %.100s),"
				  " which have only their sizes",
				  reader->plan->format, graph->incomplete_count,
				  graph->first_incomplete ?: "an anonymous one");
	return true;
}

bool type_graph_read_units(struct type_graph *graph, const struct unit_plan *plan,
			   struct debug_file *file, Dwarf *dwarf, struct derived_note *note,
			   struct error *err)
{
	SCOPED(unit_reader_fini) struct unit_reader reader = { graph, plan };

	reader.unit.visits_declared_variables = plan->offers_declared_variables;
	return read_units(&reader, file, dwarf, note, err);
}
