#include "inspector/isf/isf_file.h"

#include <lzma.h>

#include "inspector/btf/make/unit_reader.h"
#include "inspector/isf/banner.h"
#include "inspector/isf/writer.h"

enum {
	XZ_PRESET = 2
};

/* The types are read as for BTF, whose graph holds one copy of each. */
struct converter {
	struct type_graph graph;
	struct isf_symbols symbols;
	struct records records;
	struct type_names names;
};

static void converter_fini(struct converter *converter)
{
	type_names_fini(&converter->names);
	records_fini(&converter->records);
	isf_symbols_fini(&converter->symbols);
	type_graph_fini(&converter->graph);
}

static bool write_json(const struct debug_pair *pair, Dwarf *dwarf, struct derived_note *note,
		       struct buffer *json, struct error *err)
{
	struct debug_file *file = pair->debuginfo;
	SCOPED(converter_fini)
	struct converter converter = { .graph.reader.keeps_dimensions = true,
				       .symbols = { &converter.graph, { file } } };
	const struct unit_plan plan = { "a Volatility table", isf_symbols_offer, &converter.symbols,
					.offers_declared_variables = true };
	const struct isf_table table = { &file->identity, &converter.names, &converter.symbols,
					 banner_of_pair(pair) };
	const struct debug_file *symbols = elf_find_section(&file->image, ".symtab")
						   ? file
						   : debug_pair_holder(pair, ".symtab") ?: file;

	if (!table.banner)
		derived_note_warn(
			note, "Volatility cannot match it to an image, as %s",
			pair->executable
				? "the kernel has no linux_banner"
				: "the banner is only in its executable, which is missing");
	return isf_symbols_read(&converter.symbols, &symbols->image, err) &&
	       type_graph_read_units(&converter.graph, &plan, file, dwarf, note, err) &&
	       records_init(&converter.records, &converter.graph, &(struct btf_symbols){ 0 },
			    &(struct base_types){ 0 }, err) &&
	       type_names_init(&converter.names, &converter.graph, &converter.records,
			       file->identity.bits / 8, err) &&
	       isf_write(&table, json, err);
}

static bool compress_xz(struct bytes plain, struct buffer *out, struct error *err)
{
	size_t capacity = lzma_stream_buffer_bound(plain.size), size = 0;
	uint8_t *room = buffer_extend(out, capacity);

	if (!room || lzma_easy_buffer_encode(XZ_PRESET, LZMA_CHECK_CRC64, NULL, plain.data,
					     plain.size, room, &size, capacity) != LZMA_OK)
		return fail_no_memory(err);
	buffer_truncate(out, size);
	return true;
}

bool isf_file_make(const struct derived_request *request, struct derived_file *out,
		   struct error *err)
{
	AUTO_BUFFER struct buffer json = { 0 };
	struct debug_pair pair;
	Dwarf *dwarf;

	if (!debug_pair_open(request->catalog, &request->id, &pair, err))
		return false;

	const struct identity *identity = &debug_pair_best(&pair)->identity;
	if (identity->kind != KIND_KERNEL &&
	    (!pair.executable || pair.executable->identity.kind != KIND_KERNEL))
		return fail(err, ERR_BAD_REQUEST, "%s is not a kernel", identity->name);
	if (!pair.debuginfo || identity->debug_grade != DEBUG_FULL)
		return fail(err, ERR_NOT_FOUND, "%s has no DWARF to make a Volatility table from",
			    identity->name);
	if (!debug_file_dwarf(pair.debuginfo, request->catalog, &dwarf, err))
		return false;
	out->note = (struct derived_note){ "dwarf" };
	if (!write_json(&pair, dwarf, &out->note, &json, err))
		return fail_within(err, "no Volatility table can be made of %s", identity->name);
	return compress_xz(buffer_bytes(&json), &out->contents, err);
}
