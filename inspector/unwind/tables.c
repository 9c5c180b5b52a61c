#include "inspector/unwind/tables.h"

#include "inspector/debug_pair.h"
#include "inspector/unwind/eh_frame.h"

/* Unlike the other tables, this one is usually in the debuginfo, which is open for its lines. */
static bool load_debug_frame(struct unwind_tables *tables, const struct debug_pair *pair,
			     struct catalog *catalog, struct error *err)
{
	struct debug_file *candidates[] = { pair->debuginfo, pair->executable };
	Dwarf *dwarf;

	for (size_t i = 0; i < COUNT_OF(candidates) && !tables->debug_frame; i++) {
		struct debug_file *file = candidates[i];

		if (!file || !(elf_find_section(&file->image, ".debug_frame") ||
			       elf_find_section(&file->image, ".zdebug_frame")))
			continue;
		/* The frames' own results say why DWARF is of no use. */
		if (debug_file_dwarf(file, catalog, &dwarf, err))
			tables->debug_frame = dwarf_getcfi(dwarf);
		else if (error_is_transient(err))
			return false;
	}
	return true;
}

bool unwind_tables_load(struct unwind_tables *tables, struct resolver *resolver, struct error *err)
{
	struct debug_file *holder;
	struct debug_pair pair;

	if (tables->loaded)
		return true;
	if (!resolver_prepare(resolver, err) ||
	    !debug_pair_open(resolver->catalog, &resolver->file->identity.build_id, &pair, err) ||
	    ((holder = debug_pair_holder(&pair, SFRAME_SECTION)) &&
	     !sframe_of(holder, &tables->sframe, err)) ||
	    ((holder = debug_pair_holder(&pair, ".eh_frame")) &&
	     !eh_frame_of(holder, &tables->eh_frame, err)) ||
	    !load_debug_frame(tables, &pair, resolver->catalog, err))
		return false;
	tables->symbols = resolver->symbols;
	tables->code = pair.executable ? &pair.executable->image : NULL;
	tables->loaded = true;
	return true;
}

static const uint8_t *find_code(const struct elf_image *image, uint64_t address, uint64_t size)
{
	for (uint32_t i = 1; image && i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];

		if (section->data && section->flags & SHF_ALLOC &&
		    range_fits(address - section->address, size, section->size))
			return section->data + (address - section->address);
	}
	return NULL;
}

struct function_code unwind_tables_function(const struct unwind_tables *tables, uint64_t address,
					    uint64_t bias)
{
	const struct function_symbol *symbol =
		tables->symbols ? symbol_table_find(tables->symbols, address) : NULL;

	/* Neither a label nor the cold part that GCC splits off is where a function is entered. */
	if (!symbol || !symbol->size || strstr(symbol->name, ".cold"))
		return (struct function_code){ 0 };
	return (struct function_code){ symbol->address + bias, symbol->size,
				       find_code(tables->code, symbol->address, symbol->size) };
}
