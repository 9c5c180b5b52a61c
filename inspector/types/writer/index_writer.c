#include "inspector/types/writer/index_writer.h"

#include "inspector/types/writer/packing.h"

enum {
	/* Of a file that is compressed whole. A larger one decodes only the shapes that it needs.
	 */
	COMPRESSED_GROUP_SIZE = 32,
	ZSTD_LEVEL = 7,
};

struct index_writer {
	struct packing *packing;
	struct table_row_array rows[SECTION_COUNT]; /* from SECTION_NAMES on */
};

static void writer_fini(struct index_writer *writer)
{
	for (size_t i = 0; i < SECTION_COUNT; i++)
		array_fini(&writer->rows[i]);
}

static bool number_node(const struct packing *packing, const void *address, uint64_t *number,
			struct error *err)
{
	const struct survey *survey = &packing->survey;
	const struct surveyed_node *node = survey_find(
		survey, (uintptr_t)address - (uintptr_t)survey->sections.info.bytes.data);

	*number = node ? (uint64_t)(node - survey->nodes.items) : 0;
	return node || fail(err, ERR_BAD_INPUT, "a type is in no unit");
}

static bool look_up_fingerprint(void *context, Dwarf_Die *type, uint64_t *fingerprint,
				struct error *err)
{
	const struct packing *packing = context;
	uint64_t node;

	if (!number_node(packing, type->addr, &node, err))
		return false;
	*fingerprint = packing->fingerprints[node];
	return *fingerprint || fail(err, ERR_BAD_INPUT, "a type is both declared and defined");
}

static bool describe_variant(const struct packing *packing, const struct type_variant *variant,
			     struct table_row *row, struct error *err)
{
	*row = (struct table_row){
		{ [VARIANT_COPIES] = variant->copies, [VARIANT_FINGERPRINT] = variant->fingerprint }
	};
	return number_node(packing, variant->die.addr, &row->values[VARIANT_NODE], err);
}

/* What a ..._TEXT column has for the DIE's name. */
static bool locate_name(struct packing *packing, Dwarf_Die *die, uint64_t *value, struct error *err)
{
	const char *name;

	if (!scopes_name(&packing->index->scopes, die, &(struct buffer){ 0 }, &name, err))
		return false;
	*value = name ? (uint64_t)(name - compact_text(&packing->compact, 1)) + 1 : 0;
	return name || fail(err, ERR_BAD_INPUT, "a DIE has lost its name");
}

static bool add_name(struct index_writer *writer, const struct type_name *name, struct error *err)
{
	struct table_row_array *others = &writer->rows[SECTION_VARIANTS];
	SCOPED(type_variants_fini) struct type_variants variants = { 0 };
	struct packing *packing = writer->packing;
	struct table_row row = { 0 }, other;
	Dwarf_Die die;

	if (!name->copy_count
		    ? !number_node(packing, name->declaration, &row.values[VARIANT_NODE], err)
		    : !type_index_sort_copies(
			      packing->index, name, false,
			      (struct fingerprinter){ look_up_fingerprint, packing }, &variants,
			      err) ||
			      !describe_variant(packing, &variants.items[0], &row, err))
		return false;
	for (size_t i = 1; i < variants.count; i++)
		if (!describe_variant(packing, &variants.items[i], &other, err) ||
		    !array_add(others, err, other))
			return false;
	row.values[NAME_OTHERS_END] = others->count;
	row.values[NAME_KIND] = name->kind;
	return compact_node_die(&packing->compact, row.values[VARIANT_NODE], &die, err) &&
	       locate_name(packing, &die, &row.values[NAME_TEXT], err) &&
	       array_add(&writer->rows[SECTION_NAMES], err, row);
}

static bool add_definition(struct index_writer *writer, enum definition_kind kind,
			   const struct definition *definition, struct error *err)
{
	struct table_row row = { {
		[SYMBOL_SHAPE] = definition->shape,
		[SYMBOL_UNIT] = definition->unit,
		[SYMBOL_ADDRESS] = zigzag64(definition->location.address),
		[SYMBOL_SIZE] = definition->location.size,
		[SYMBOL_PER_THREAD] = definition->location.per_thread,
		[SYMBOL_CODE] = definition->code,
		[SYMBOL_SAME_AS] = definition->same_as,
	} };
	Dwarf_Die die;

	return compact_shape_die(&writer->packing->compact, definition->unit, definition->shape,
				 &die, err) &&
	       locate_name(writer->packing, &die, &row.values[SYMBOL_TEXT], err) &&
	       array_add(&writer->rows[SECTION_FUNCTIONS + kind], err, row);
}

static bool fill_tables(struct index_writer *writer, struct error *err)
{
	const struct packing *packing = writer->packing;

	ARRAY_FOREACH(name, &packing->index->names)
		if (!add_name(writer, name, err))
			return false;
	for (enum definition_kind kind = 0; kind < DEFINITION_KIND_COUNT; kind++)
		ARRAY_FOREACH(definition, &packing->definitions.lists[kind])
			if (!add_definition(writer, kind, definition, err))
				return false;
	return true;
}

/* Without `zstd` it is to be compressed whole. Sets `ends` to where each section ends in `out`. */
static void write_sections(const struct index_writer *writer, ZSTD_CCtx *zstd, struct buffer *out,
			   size_t ends[SECTION_COUNT])
{
	static const unsigned derived[SECTION_COUNT] = {
		[SECTION_NAMES] = 1U << VARIANT_FINGERPRINT | 1U << NAME_KIND | 1U << NAME_TEXT,
		[SECTION_VARIANTS] = 1U << VARIANT_FINGERPRINT,
		[SECTION_FUNCTIONS] = 1U << SYMBOL_TEXT,
		[SECTION_VARIABLES] = 1U << SYMBOL_TEXT,
		[SECTION_INLINE_FUNCTIONS] = 1U << SYMBOL_TEXT,
	};
	size_t group_size = zstd ? 1 : COMPRESSED_GROUP_SIZE;

	buffer_append_uleb(out, group_size);
	for (enum compact_section i = 0; i < SECTION_COUNT; i++) {
		if (i < SECTION_NAMES)
			packing_write_section(writer->packing, i, group_size, zstd, out);
		else
			rows_write(&writer->rows[i], 1, zstd ? 0 : derived[i], out);
		ends[i] = out->size;
	}
}

DEFINE_AUTO_FREE(ZSTD_CCtx, ZSTD_freeCCtx)

/* Each section gets a block, and so an alphabet, of its own. */
static bool compress(ZSTD_CCtx *zstd, struct bytes body, const size_t ends[SECTION_COUNT],
		     struct buffer *out, struct error *err)
{
	size_t start = out->size, room = ZSTD_compressBound(body.size) + (size_t)16 * SECTION_COUNT;
	ZSTD_outBuffer to = { buffer_extend(out, room), room };
	ZSTD_inBuffer from = { body.data };

	if (!to.dst)
		return fail_no_memory(err);
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
	ZSTD_CCtx_setPledgedSrcSize(zstd, body.size);
	for (size_t i = 0; i < SECTION_COUNT; i++) {
		from.size = ends[i];
		if (ZSTD_compressStream2(zstd, &to, &from,
					 i + 1 < SECTION_COUNT ? ZSTD_e_flush : ZSTD_e_end) != 0)
			return fail_no_memory(err);
	}
	buffer_truncate(out, start + to.pos);
	return true;
}

bool type_index_write(struct debug_file *file, struct catalog *catalog, struct buffer *out,
		      struct error *err)
{
	SCOPED(writer_fini) struct index_writer writer = { 0 };
	AUTO_BUFFER struct buffer body = { 0 };
	size_t ends[SECTION_COUNT];

	if (!packing_of(file, catalog, &writer.packing, err))
		return false;
	if (!writer.packing)
		return true;

	AUTO(ZSTD_freeCCtx) ZSTD_CCtx *zstd = ZSTD_createCCtx();
	if (!zstd)
		return fail_no_memory(err);
	if (!fill_tables(&writer, err))
		return false;
	write_sections(&writer, NULL, &body, ends);
	if (!buffer_check(&body, err))
		return false;
	buffer_append_uleb(out, COMPACT_FORMAT);
	if (body.size <= COMPACT_INFLATED_MAX) {
		buffer_append_uleb(out, body.size);
		return compress(zstd, buffer_bytes(&body), ends, out, err);
	}
	buffer_append_uleb(out, 0);
	write_sections(&writer, zstd, out, ends);
	return buffer_check(out, err);
}
