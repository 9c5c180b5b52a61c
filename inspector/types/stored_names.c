#include "inspector/types/stored_names.h"

#include "inspector/file_index.h"

static bool reject(void *file, struct error *err)
{
	return file_index_reject(file, err);
}

bool stored_names_open(struct type_index *index, struct error *err)
{
	struct debug_file *file = index->file;

	if (!(index->compact = malloc(sizeof *index->compact)))
		return fail_no_memory(err);
	*index->compact =
		(struct compact_dwarf){ .big_endian = file->image.big_endian, reject, file };
	if (!compact_init(index->compact, file->index, err))
		return false;

	size_t count = index->compact->tables[SECTION_NAMES].count;
	if (count > index->compact->streams[SECTION_NODES].size)
		return compact_reject(index->compact, "it has more names than nodes", err);
	if (!(index->names.items = calloc(count + 1, sizeof *index->names.items)))
		return fail_no_memory(err);
	index->names.count = count;
	return true;
}

bool stored_name_read(struct type_index *index, size_t position, struct error *err)
{
	const struct packed_table *names = &index->compact->tables[SECTION_NAMES];
	const char *text = compact_text(index->compact, packed_cell(names, position, NAME_TEXT));
	uint64_t kind = packed_cell(names, position, NAME_KIND);
	Dwarf_Die die;

	if (!text) {
		if (!compact_node_die(index->compact, packed_cell(names, position, VARIANT_NODE),
				      &die, err) ||
		    !scopes_name(&index->scopes, &die, &(struct buffer){ 0 }, &text, err))
			return false;
		kind = type_kind_of(&die);
	}
	if (!text || kind == TYPE_NONE || kind >= TYPE_KIND_COUNT)
		return compact_reject(index->compact, "a name is not that of a type", err);
	index->names.items[position] =
		(struct type_name){ text, (enum type_kind)kind,
				    (uint32_t)packed_cell(names, position, VARIANT_COPIES) };
	return true;
}

static bool read_variant(struct compact_dwarf *dwarf, enum compact_section section, uint64_t row,
			 struct fingerprinter fingerprinter, struct type_variant *variant,
			 struct error *err)
{
	const struct packed_table *table = &dwarf->tables[section];

	variant->copies = (uint32_t)packed_cell(table, row, VARIANT_COPIES);
	variant->fingerprint = packed_cell(table, row, VARIANT_FINGERPRINT);
	if (!compact_node_die(dwarf, packed_cell(table, row, VARIANT_NODE), &variant->die, err))
		return false;
	if (type_kind_of(&variant->die) == TYPE_NONE)
		return compact_reject(dwarf, "a variant is no type", err);
	return variant->fingerprint ||
	       fingerprinter.run(fingerprinter.context, &variant->die, &variant->fingerprint, err);
}

bool stored_variants_read(struct type_index *index, size_t position,
			  struct fingerprinter fingerprinter, struct type_variants *out,
			  struct error *err)
{
	struct compact_dwarf *dwarf = index->compact;
	const struct packed_table *names = &dwarf->tables[SECTION_NAMES];
	uint64_t start = position ? packed_cell(names, position - 1, NAME_OTHERS_END) : 0;
	uint64_t end = packed_cell(names, position, NAME_OTHERS_END);

	if (start > end || end > dwarf->tables[SECTION_VARIANTS].count)
		return compact_reject(dwarf, "a variant is missing", err);

	size_t count = 1 + end - start;
	AUTO_FREE struct type_variant *variants = calloc(count, sizeof *variants);
	if (!variants)
		return fail_no_memory(err);
	for (size_t i = 0; i < count; i++)
		if (!read_variant(dwarf, i ? SECTION_VARIANTS : SECTION_NAMES,
				  i ? start + i - 1 : position, fingerprinter, &variants[i], err))
			return false;
	*out = (struct type_variants){ TAKE(variants), count };
	return true;
}
