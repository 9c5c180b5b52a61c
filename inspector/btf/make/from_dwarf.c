#include "inspector/btf/make/from_dwarf.h"

#include "inspector/btf/make/unit_reader.h"
#include "inspector/btf/make/writer.h"

struct converter {
	struct type_graph graph;
	struct btf_symbols symbols;
	struct base_types base;
	struct records records;
};

static void converter_fini(struct converter *converter)
{
	records_fini(&converter->records);
	base_types_fini(&converter->base);
	btf_symbols_fini(&converter->symbols);
	type_graph_fini(&converter->graph);
}

static bool offer(void *context, const struct walk_step *step, struct error *err)
{
	struct converter *converter = context;
	struct btf_symbols *symbols = &converter->symbols;

	return step->tag == DW_TAG_subprogram
		       ? btf_symbols_offer_function(symbols, step->die, &converter->graph, err)
		       : btf_symbols_offer_variable(symbols, step->die, &converter->graph, err);
}

bool btf_from_dwarf(struct debug_file *file, struct catalog *catalog, struct btf *base,
		    struct derived_file *out, struct error *err)
{
	SCOPED(converter_fini) struct converter converter = { 0 };
	const struct unit_plan plan = { "BTF", offer, &converter };
	Dwarf *dwarf;

	if (!debug_file_dwarf(file, catalog, &dwarf, err))
		return false;
	return (btf_symbols_init(&converter.symbols, file, err) &&
		base_types_init(&converter.base, base, err) &&
		type_graph_read_units(&converter.graph, &plan, file, dwarf, &out->note, err) &&
		records_init(&converter.records, &converter.graph, &converter.symbols,
			     &converter.base, err) &&
		btf_write(&converter.records, &converter.symbols, &converter.base, &file->image,
			  &out->contents, err)) ||
	       fail_within(err, "no BTF can be made of %s", file->identity.name);
}
