#include "inspector/types/writer/packing.h"

#include "inspector/dwarf/fingerprint.h"
#include "inspector/types/writer/encoder.h"

enum {
	/* A kernel takes one step for each 8 bytes. */
	STEPS_PER_BYTE = 8,
	STEPS_MIN = 1 << 16,
};

static bool pack_nodes(struct packing *packing, struct encoder *encoder, size_t unit)
{
	const struct survey *survey = &packing->survey;
	uint64_t offset = encoder->home->header.offset, label = 0, last_shape = 0;
	uint32_t shape;

	for (size_t i = survey->units[unit].first_node; i < survey->units[unit + 1].first_node;
	     i++) {
		const struct surveyed_node *node = &survey->nodes.items[i];

		if (!encoder_write(encoder, SHAPE_NODE, node->offset, NULL, &shape))
			return false;

		bool follows = node->label == label + 1 && shape == last_shape + 1;
		buffer_append_uleb(&packing->nodes, (node->offset - offset) << 1 | follows);
		if (!follows) {
			buffer_append_uleb(&packing->nodes, zigzag64(node->label - label));
			buffer_append_uleb(&packing->nodes, zigzag64(shape - last_shape));
		}
		offset = node->offset;
		label = node->label;
		last_shape = shape;
	}
	return true;
}

/* Most are from a header, and many units have the same. The first of each shape is listed. */
static bool pack_inline_function(struct packing *packing, struct encoder *encoder, size_t unit,
				 Dwarf_Die *die)
{
	struct definitions *definitions = &packing->definitions;
	struct definition function = { *die, .unit = (uint32_t)unit };

	if (!scopes_name(definitions->scopes, die, &definitions->qualified, &function.name,
			 encoder->err))
		return false;
	if (!function.name)
		return true;
	if (!encoder_write(encoder, SHAPE_SYMBOL, die_offset(die), function.name, &function.shape))
		return false;
	if (key_map_find(&packing->inlined, function.shape + 1))
		return true;
	return key_map_put(&packing->inlined, function.shape + 1, 0, encoder->err) &&
	       definitions_add(definitions, DEFINITION_INLINE_FUNCTION, function, encoder->err);
}

static bool pack_symbols(struct packing *packing, struct encoder *encoder, size_t unit)
{
	const struct survey *survey = &packing->survey;
	struct error *err = encoder->err;

	for (size_t i = survey->units[unit].first_symbol; i < survey->units[unit + 1].first_symbol;
	     i++) {
		const struct surveyed_symbol *symbol = &survey->symbols.items[i];
		struct definition *added = NULL;
		Dwarf_Die die;

		if (!dwarf_offdie(packing->index->dwarf, symbol->offset, &die))
			return fail(err, ERR_BAD_INPUT, "DWARF: %s", dwarf_errmsg(-1));
		if (symbol->is_abstract ? !pack_inline_function(packing, encoder, unit, &die)
					: !definitions_note(&packing->definitions, &die,
							    symbol->local, &added, err))
			return false;
		if (!added || !definition_has_die(added))
			continue;
		added->unit = (uint32_t)unit;
		if (!encoder_write(encoder, SHAPE_SYMBOL, symbol->offset, added->name,
				   &added->shape))
			return false;
	}
	return true;
}

static bool pack_unit(struct packing *packing, struct encoder *encoder, size_t number)
{
	const struct unit *unit = &packing->index->units.items[number];
	const struct surveyed_unit *surveyed = &packing->survey.units[number];
	size_t node_list = packing->nodes.size;
	uint32_t root;

	if (!survey_open(&packing->survey, number, &encoder->home, encoder->err) ||
	    !encoder_write(encoder, SHAPE_UNIT, encoder->home->header.first_die, NULL, &root) ||
	    !pack_nodes(packing, encoder, number) || !pack_symbols(packing, encoder, number))
		return false;

	struct table_row row = { {
		[UNIT_OFFSET] = unit->offset,
		[UNIT_SIZE] = unit->size,
		[UNIT_TYPE] = unit->type,
		[UNIT_VERSION] = unit->version,
		[UNIT_ADDRESS_SIZE] = encoder->home->header.encoding.address_size,
		[UNIT_ROOT_SHAPE] = root,
		[UNIT_FIRST_NODE] = surveyed->first_node,
		[UNIT_NODE_COUNT] = surveyed[1].first_node - surveyed->first_node,
		[UNIT_NODE_LIST] = node_list,
	} };
	survey_close(&packing->survey, number);
	return array_add(&packing->units, encoder->err, row);
}

/* Those that only a symbol places or describes. */
static bool pack_other_function(struct packing *packing, struct encoder *encoder,
				struct definition *function)
{
	if (function->code != CODE_FOLDED)
		return definition_has_die(function) || encoder_write_stand_in(encoder, function);

	bool done = survey_open(&packing->survey, function->unit, &encoder->home, encoder->err) &&
		    encoder_write(encoder, SHAPE_SYMBOL, die_offset(&function->die), function->name,
				  &function->shape);
	survey_close(&packing->survey, function->unit);
	return done;
}

static void pack_debug_sections(struct packing *packing)
{
	const struct elf_image *image = debug_file_dwarf_image(packing->index->file);

	for (uint32_t i = 0; i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];

		if (elf_section_is_debug(section))
			array_push(&packing->debug_sections,
				   (struct table_row){
					   { shape_store_string(&packing->store, section->name),
					     section->size } });
	}
}

void packing_write_section(const struct packing *packing, enum compact_section section,
			   size_t group_size, ZSTD_CCtx *zstd, struct buffer *out)
{
	const struct shape_store *store = &packing->store;
	const struct buffer *streams[SECTION_COUNT] = {
		[SECTION_SHAPES] = &store->shapes,
		[SECTION_TEXT] = &store->text,
		[SECTION_NODES] = &packing->nodes,
		[SECTION_STRINGS] = &store->strings,
	};
	const struct table_row_array *tables[SECTION_COUNT] = {
		[SECTION_GROUPS] = &store->starts,
		[SECTION_FORMS] = &store->forms,
		[SECTION_STRING_OFFSETS] = &store->string_offsets,
		[SECTION_UNITS] = &packing->units,
		[SECTION_DEBUG_SECTIONS] = &packing->debug_sections,
	};

	if (streams[section])
		packed_blocks_write(streams[section], zstd, out);
	else
		rows_write(tables[section] ?: &(struct table_row_array){ 0 },
			   section == SECTION_GROUPS ? group_size : 1, 0, out);
}

static bool open_plain(struct packing *packing, struct error *err)
{
	buffer_append_uleb(&packing->plain, COMPACT_FORMAT);
	buffer_append_uleb(&packing->plain, 0);
	buffer_append_uleb(&packing->plain, 1);
	for (enum compact_section i = 0; i < SECTION_COUNT; i++)
		packing_write_section(packing, i, 1, NULL, &packing->plain);
	return buffer_check(&packing->plain, err) &&
	       compact_init(&packing->compact, buffer_bytes(&packing->plain), err);
}

static bool fingerprint_unit(struct packing *packing, size_t unit, struct error *err)
{
	const struct surveyed_unit *surveyed = &packing->survey.units[unit];
	SCOPED(key_map_fini) struct key_map memo = { 0 };
	Dwarf_Die type = { 0 };

	for (size_t i = surveyed->first_node; i < surveyed[1].first_node; i++) {
		if (!compact_node_die(&packing->compact, i, &type, err))
			return false;
		if (!type_is_declaration(&type) &&
		    (die_name(&type) || type_kind_of(&type) == TYPE_ENUM) &&
		    !type_fingerprint(&memo, &packing->index->scopes, &type,
				      &packing->fingerprints[i], err))
			return false;
	}
	if (!die_is_void(&type))
		compact_unload(&type);
	return true;
}

static bool pack(struct packing *packing, struct catalog *catalog, struct error *err)
{
	struct encoder encoder = { &packing->survey, &packing->store, .err = err };
	const struct debug_sections *dwarf = &packing->survey.sections;
	size_t count = packing->index->units.count;

	if (!survey_run(&packing->survey, err))
		return false;
	encoder.steps_left = STEPS_MIN + STEPS_PER_BYTE * (int64_t)(dwarf->info.bytes.size +
								    dwarf->str.bytes.size);
	pack_debug_sections(packing);
	for (size_t i = 0; i < count; i++)
		if (!pack_unit(packing, &encoder, i))
			return false;
	if (!definitions_finish(&packing->definitions, packing->index->file, catalog,
				&packing->index->units, err))
		return false;
	ARRAY_FOREACH(function, &packing->definitions.lists[DEFINITION_FUNCTION])
		if (!pack_other_function(packing, &encoder, function))
			return false;
	if (!open_plain(packing, err))
		return false;
	if (!(packing->fingerprints = calloc(packing->survey.nodes.count + 1, sizeof(uint64_t))))
		return fail_no_memory(err);
	for (size_t i = 0; i < count; i++)
		if (!fingerprint_unit(packing, i, err))
			return false;
	return true;
}

static void packing_fini(void *attachment)
{
	struct packing *packing = attachment;

	compact_fini(&packing->compact);
	definitions_fini(&packing->definitions);
	shape_store_fini(&packing->store);
	survey_fini(&packing->survey);
	array_fini(&packing->units);
	array_fini(&packing->debug_sections);
	buffer_fini(&packing->nodes);
	key_map_fini(&packing->inlined);
	buffer_fini(&packing->plain);
	free(packing->fingerprints);
	*packing = (struct packing){ 0 };
}

/* One that cannot be made is left zeroed, so that it is not tried again. */
static bool packing_init(void *attachment, struct debug_file *file, struct catalog *catalog,
			 struct error *err)
{
	struct packing *packing = attachment;
	Dwarf *dwarf;

	if (!debug_file_dwarf(file, catalog, &dwarf, err))
		return false;

	bool is_alone = !debug_file_supplement(file) && !file->skeletons.count;
	bool done = is_alone && type_index_of(file, catalog, &packing->index, err);
	if (done) {
		packing->survey.index = packing->index;
		packing->definitions = (struct definitions){ &packing->index->scopes, { file } };
		packing->compact.big_endian = file->image.big_endian;
		done = pack(packing, catalog, err);
	}
	if (!done && is_alone && err->kind == ERR_NO_MEMORY)
		return false;
	if (!done)
		packing_fini(packing);
	return true;
}

bool packing_of(struct debug_file *file, struct catalog *catalog, struct packing **out,
		struct error *err)
{
	static const struct attachment_type type = { sizeof **out, packing_init, packing_fini };

	if (!debug_file_attachment(file, &type, catalog, (void **)out, err))
		return false;
	*out = (*out)->index ? *out : NULL;
	return true;
}
