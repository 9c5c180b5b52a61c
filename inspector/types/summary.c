/* The summary of a file's DWARF. */
#include "base/text.h"
#include "inspector/dwarf/units.h"
#include "inspector/types/definitions.h"
#include "inspector/types/describe.h"
#include "inspector/types/parameters.h"
#include "inspector/types/queries.h"

enum {
	DWARF_VERSION_MAX = 5
};

struct tally_entry {
	const char *name;
	size_t length, units;
};

struct tally {
	ARRAY(struct tally_entry) entries;
	struct key_map positions;
};

static void tally_fini(struct tally *tally)
{
	array_fini(&tally->entries);
	key_map_fini(&tally->positions);
}

/* Counts `name` up to its first flag: gcc lists its command line in the producer. */
static bool tally_add(struct tally *tally, const char *name, struct error *err)
{
	const char *flags = name ? strstr(name, " -") : NULL;
	struct tally_entry entry = { name, .units = 1 };
	char text[256];

	if (!name)
		return true;
	text_copy(text, sizeof text, name, flags ? (size_t)(flags - name) : SIZE_MAX);
	entry.length = strlen(text);

	uint64_t key = hash_text(0, text), count = tally->entries.count;
	const uint64_t *known = key_map_find(&tally->positions, key);
	if (known && *known < count) {
		tally->entries.items[*known].units++;
		return true;
	}
	return array_add(&tally->entries, err, entry) &&
	       key_map_put(&tally->positions, key, count, err);
}

static int by_units(const void *left, const void *right)
{
	const struct tally_entry *a = left, *b = right;

	return COMPARE(b->units, a->units) ?: strcmp(a->name, b->name);
}

static void tally_to_json(struct tally *tally, cJSON *list)
{
	array_sort(&tally->entries, by_units);
	ARRAY_FOREACH(each, &tally->entries) {
		cJSON *item = json_append_object(list);
		char text[256];

		text_copy(text, sizeof text, each->name, each->length);
		cJSON_AddStringToObject(item, "name", text);
		json_add_uint(item, "units", each->units);
	}
}

static bool summarize_units(const struct type_index *index, cJSON *answer, struct error *err)
{
	SCOPED(tally_fini) struct tally producers = { 0 };
	SCOPED(tally_fini) struct tally languages = { 0 };
	struct unit *units = index->units.items;
	size_t count = index->units.count, split = 0;
	unsigned versions = 0;

	for (size_t i = 0; i < count; i++) {
		versions |= 1U << units[i].version;
		split += units[i].type == DW_UT_skeleton;
		if (!tally_add(&producers, die_text(&units[i].root, DW_AT_producer), err) ||
		    !tally_add(&languages, unit_language(&units[i].root), err))
			return false;
	}
	json_add_uint(answer, "units", count);
	json_add_uint(answer, "split_units", split);

	cJSON *list = cJSON_AddArrayToObject(answer, "versions");
	for (unsigned version = 0; list && version <= DWARF_VERSION_MAX; version++)
		if (versions & 1U << version)
			cJSON_AddItemToArray(list, cJSON_CreateNumber(version));
	tally_to_json(&producers, cJSON_AddArrayToObject(answer, "producers"));
	tally_to_json(&languages, cJSON_AddArrayToObject(answer, "languages"));
	return true;
}

static void add_section(cJSON *list, const char *name, uint64_t size)
{
	cJSON *item = json_append_object(list);

	json_add_text(item, "name", name);
	json_add_uint(item, "size", size);
}

static void summarize_sections(const struct type_index *index, cJSON *list)
{
	const struct elf_image *image = debug_file_dwarf_image(index->file);
	const struct packed_table *stored =
		index->compact ? &index->compact->tables[SECTION_DEBUG_SECTIONS] : NULL;

	for (uint32_t i = 0; stored && i < stored->count; i++)
		add_section(list,
			    compact_shapes_string(&index->compact->shapes,
						  packed_cell(stored, i, DEBUG_SECTION_STRING)),
			    packed_cell(stored, i, DEBUG_SECTION_SIZE));
	for (uint32_t i = 0; !stored && i < image->section_count; i++)
		if (elf_section_is_debug(&image->sections[i]))
			add_section(list, image->sections[i].name, image->sections[i].size);
}

bool query_dwarf_summary(struct query *query, struct error *err)
{
	struct definition_list functions, inline_functions, variables;
	cJSON *answer = query->answer;
	struct type_index *index;
	struct type_name *name;
	size_t types = 0, inlined = 0;

	if (!query_type_index(query, "build_id", &index, err) ||
	    !type_index_read_units(index, err) ||
	    !definition_list_of(index, query->catalog, DEFINITION_FUNCTION, &functions, err) ||
	    !definition_list_of(index, query->catalog, DEFINITION_INLINE_FUNCTION,
				&inline_functions, err) ||
	    !definition_list_of(index, query->catalog, DEFINITION_VARIABLE, &variables, err))
		return false;
	for (size_t i = 0; i < index->names.count; i++) {
		if (!type_index_name(index, i, &name, err))
			return false;
		types += name->copy_count > 0;
	}
	for (size_t i = 0; i < inline_functions.count; i++)
		inlined += definition_list_code(&inline_functions, i) == CODE_INLINED;

	const struct debug_file *supplement = debug_file_supplement(index->file);
	json_add_build_id(answer, "build_id", &index->file->identity.build_id);
	json_add_build_id(answer, "supplement",
			  supplement ? &supplement->identity.build_id : &(struct build_id){ 0 });
	json_add_uint(answer, "types", types);
	json_add_uint(answer, "functions", functions.count);
	json_add_uint(answer, "inlined_functions", inlined);
	json_add_uint(answer, "variables", variables.count);
	summarize_sections(index, cJSON_AddArrayToObject(answer, "sections"));
	return summarize_units(index, answer, err) || fail_without_answer(query);
}
