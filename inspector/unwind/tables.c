#include "inspector/unwind/tables.h"

#include "inspector/twins.h"
#include "inspector/unwind/eh_frame.h"

/* Unlike the other tables, this one is usually in the debuginfo, which is open for its lines. */
static bool load_debug_frame(struct unwind_tables *tables, const struct twin_subjects *twins,
			     struct catalog *catalog, struct error *err)
{
	struct subject *candidates[] = { twins->debuginfo, twins->executable };
	Dwarf *dwarf;

	for (size_t i = 0; i < COUNT_OF(candidates) && !tables->debug_frame; i++) {
		struct subject *subject = candidates[i];

		if (!subject || !(elf_find_section(&subject->image, ".debug_frame") ||
				  elf_find_section(&subject->image, ".zdebug_frame")))
			continue;
		/* The frames' own results say why DWARF is of no use. */
		if (subject_dwarf(subject, catalog, &dwarf, err))
			tables->debug_frame = dwarf_getcfi(dwarf);
		else if (error_is_transient(err))
			return false;
	}
	return true;
}

bool unwind_tables_load(struct unwind_tables *tables, struct resolver *resolver, struct error *err)
{
	struct subject *holder;
	struct twin_subjects twins;

	if (tables->loaded)
		return true;
	if (!resolver_prepare(resolver, err) ||
	    !twins_open(resolver->catalog, &resolver->subject->identity.build_id, &twins, err) ||
	    ((holder = twins_holder(&twins, SFRAME_SECTION)) &&
	     !sframe_of(holder, &tables->sframe, err)) ||
	    ((holder = twins_holder(&twins, ".eh_frame")) &&
	     !eh_frame_of(holder, &tables->eh_frame, err)) ||
	    !load_debug_frame(tables, &twins, resolver->catalog, err))
		return false;
	tables->symbols = resolver->symbols;
	tables->code = twins.executable ? &twins.executable->image : NULL;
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
