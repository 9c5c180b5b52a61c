#include "inspector/types/writer/survey.h"

enum {
	BUCKET_SIZE = 64
};

struct surveyor {
	struct survey *survey;
	struct key_map last_nodes; /* from the hash of what each label stands for */
	uint32_t first_node;       /* of the unit at hand */
};

static void surveyor_fini(struct surveyor *surveyor)
{
	key_map_fini(&surveyor->last_nodes);
}

/* Any hash would be right. One that copies of a type share, and other types do not, is compact. */
static uint64_t hash_label(const struct raw_die *die)
{
	static const unsigned fields[] = { SLOT_LINE, FIELD_COLUMN, SLOT_BYTE_SIZE };
	uint64_t hash = (uint64_t)die->tag;

	if (raw_die_has_value(die, SLOT_NAME))
		return hash_text(hash, die->values[SLOT_NAME].text);
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		hash = hash_number(hash, raw_die_has_value(die, fields[i])
						 ? die->values[fields[i]].number
						 : 0);
	return hash;
}

static bool add_node(struct surveyor *surveyor, const struct raw_die *die, bool is_walked,
		     struct error *err)
{
	struct survey *survey = surveyor->survey;
	uint64_t hash = hash_label(die);
	uint64_t *last = key_map_find(&surveyor->last_nodes, hash);
	uint32_t number = (uint32_t)survey->nodes.count;
	struct surveyed_node node = { (uint32_t)die->offset, (uint32_t)surveyor->last_nodes.count,
				      .is_walked = is_walked };

	if (raw_die_has(die, FIELD_SIGNATURE))
		return fail(err, ERR_UNSUPPORTED, "it has type units");
	if (last) {
		const struct surveyed_node *like = &survey->nodes.items[*last];

		node.label = like->label;
		node.skipped = *last >= surveyor->first_node ? like->skipped + 1U : 0;
		*last = number;
	} else if (!key_map_put(&surveyor->last_nodes, hash, number, err)) {
		return false;
	}
	while (survey->buckets.count <= die->offset / BUCKET_SIZE)
		if (!array_add(&survey->buckets, err, number))
			return false;
	return array_add(&survey->nodes, err, node);
}

static void note_symbol(struct survey *survey, const struct die_plan *plan, uint64_t offset,
			bool local)
{
	bool is_function = plan->entry->tag == DW_TAG_subprogram;
	struct surveyed_symbol symbol = { (uint32_t)offset, local };

	if (plan->fields & FIELD_BIT(is_function ? FIELD_CODE : FIELD_STORAGE) ||
	    (is_function &&
	     !(plan->fields & (FIELD_BIT(FIELD_INLINE) | FIELD_BIT(SLOT_DECLARATION)))))
		array_push(&survey->symbols, symbol);
	symbol.is_abstract = true;
	if (is_function && plan->fields & FIELD_BIT(FIELD_INLINE))
		array_push(&survey->symbols, symbol);
}

static bool survey_unit(struct surveyor *surveyor, struct raw_unit *unit, struct error *err)
{
	static const uint64_t wanted = FIELD_BIT(SLOT_NAME) | FIELD_BIT(SLOT_LINE) |
				       FIELD_BIT(FIELD_COLUMN) | FIELD_BIT(SLOT_BYTE_SIZE) |
				       FIELD_BIT(FIELD_SIGNATURE);
	/* The least depth that a walk does not reach, and the least that is in a function; or 0. */
	unsigned depth = 0, hidden = 0, local = 0;
	struct cursor c = unit->dies;
	struct raw_die die;

	do {
		die.offset = c.offset;

		const struct die_plan *plan = raw_unit_next(unit, &c);
		if (!plan) {
			hidden = hidden == depth ? 0 : hidden;
			local = local == depth ? 0 : local;
			depth--;
			continue;
		}

		int tag = (int)plan->entry->tag;
		if (type_kind_of_tag(tag) == TYPE_NONE)
			raw_unit_skip(unit, plan, &c);
		else if (!raw_unit_read(unit, plan, &c, wanted, &die, err) ||
			 !add_node(surveyor, &die, depth && !hidden, err))
			return false;
		if ((tag == DW_TAG_subprogram || tag == DW_TAG_variable) && depth && !hidden)
			note_symbol(surveyor->survey, plan, die.offset, local);
		if (!plan->entry->has_children)
			continue;
		if (depth++ && !hidden && !walk_enters(WALK_LOCALS, !unit->header.is_c, tag))
			hidden = depth;
		if (!local && tag == DW_TAG_subprogram)
			local = depth;
		c.failed |= depth > DIE_DEPTH_MAX;
	} while (depth && cursor_remaining(&c));
	return c.failed ? cursor_error(&c, err, "malformed entry")
			: array_check(&surveyor->survey->symbols, err);
}

static bool check_whole(const struct survey *survey, struct error *err)
{
	if (survey->sections.info.bytes.size > UINT32_MAX)
		return fail(err, ERR_UNSUPPORTED, "its .debug_info is over 4 GiB");
	ARRAY_FOREACH(unit, &survey->index->units)
		if (unit->type != DW_UT_compile && unit->type != DW_UT_partial)
			return fail(err, ERR_UNSUPPORTED, "it has type units");
	return true;
}

bool survey_run(struct survey *survey, struct error *err)
{
	const struct elf_image *image = debug_file_dwarf_image(survey->index->file);
	const struct elf_section *str_offsets = elf_find_section(image, ".debug_str_offsets");
	SCOPED(surveyor_fini) struct surveyor surveyor = { survey };
	size_t count = survey->index->units.count;

	survey->sections = debug_sections_of(image);
	if (str_offsets)
		survey->str_offsets = elf_section_cursor(image, str_offsets);
	if (!check_whole(survey, err))
		return false;
	if (!(survey->units = calloc(count + 1, sizeof *survey->units)))
		return fail_no_memory(err);
	for (size_t i = 0; i < count; i++) {
		struct raw_unit *unit;

		surveyor.first_node = survey->units[i].first_node;
		if (!survey_open(survey, i, &unit, err) || !survey_unit(&surveyor, unit, err))
			return false;
		survey_close(survey, i);
		survey->units[i + 1] = (struct surveyed_unit){ (uint32_t)survey->nodes.count,
							       (uint32_t)survey->symbols.count };
	}
	return true;
}

void survey_fini(struct survey *survey)
{
	for (size_t i = 0; survey->units && i < survey->index->units.count; i++)
		survey_close(survey, i);
	free(survey->units);
	array_fini(&survey->nodes);
	array_fini(&survey->symbols);
	array_fini(&survey->buckets);
}

const struct surveyed_node *survey_find(const struct survey *survey, uint64_t offset)
{
	if (offset / BUCKET_SIZE >= survey->buckets.count)
		return NULL;
	for (size_t i = survey->buckets.items[offset / BUCKET_SIZE]; i < survey->nodes.count; i++)
		if (survey->nodes.items[i].offset >= offset)
			return survey->nodes.items[i].offset == offset ? &survey->nodes.items[i]
								       : NULL;
	return NULL;
}

bool survey_open(struct survey *survey, size_t unit, struct raw_unit **out, struct error *err)
{
	if ((*out = survey->units[unit].raw))
		return true;
	if (!(*out = survey->units[unit].raw = malloc(sizeof **out)))
		return fail_no_memory(err);
	return raw_unit_init(*out, &survey->index->units.items[unit].root, &survey->sections,
			     survey->str_offsets, err);
}

static int by_extent(const void *key, const void *item)
{
	uint64_t offset = *(const uint64_t *)key;
	const struct unit *unit = item;

	return offset < unit->offset ? -1 : offset - unit->offset >= unit->size;
}

bool survey_open_at(struct survey *survey, uint64_t offset, struct raw_unit **out,
		    struct error *err)
{
	const struct unit_array *units = &survey->index->units;
	const struct unit *unit = array_search(units, &offset, by_extent);

	return unit ? survey_open(survey, (size_t)(unit - units->items), out, err)
		    : fail(err, ERR_BAD_INPUT, "a reference leads to no unit");
}

void survey_close(struct survey *survey, size_t unit)
{
	if (survey->units[unit].raw)
		raw_unit_fini(survey->units[unit].raw);
	free(TAKE(survey->units[unit].raw));
}
