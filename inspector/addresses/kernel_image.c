#include "inspector/addresses/kernel_image.h"

#include "base/text.h"
#include "elf/arch.h"
#include "elf/relocations.h"
#include "elf/symbols.h"

enum {
	PATCH_TABLES_MAX = 64 /* a kernel has a few, and each takes a pass over all sections */
};

struct section_window {
	const struct elf_image *image;
	const struct elf_section *section;
	uint64_t offset; /* of the window in the section; it may be negative */
	size_t size;
	bool *is_fixed;
};

static void mark_patched(const struct section_window *window, uint64_t offset, unsigned size)
{
	uint64_t first = offset - window->offset;

	if (first + size > window->size + size)
		return;
	for (unsigned i = 0; i < size; i++)
		if (first + i < window->size)
			window->is_fixed[first + i] = false;
}

static bool open_relocations(const struct elf_image *image, const struct elf_section *target,
			     struct elf_relocations *relocations)
{
	const struct elf_section *table = elf_find_relocations(image, target);
	struct error ignored;

	*relocations = (struct elf_relocations){ 0 };
	return !table || (table->data && elf_relocations_open(image, table, relocations, &ignored));
}

static bool mark_relocations(const struct section_window *window)
{
	const struct arch *arch = arch_find(window->image->machine);
	struct elf_relocations relocations;

	if (!open_relocations(window->image, window->section, &relocations))
		return false;
	for (size_t i = 0; i < relocations.count; i++) {
		struct elf_relocation relocation = elf_relocation_at(&relocations, i);

		if (relocation.offset - window->offset + 8 >= window->size + 8)
			continue;

		const struct reloc_rule *rule = arch_rule(arch, relocation.type);
		mark_patched(window, relocation.offset, rule && rule->field == FIELD_64 ? 8 : 4);
	}
	return true;
}

/* Each entry of such a table starts with the distance, in 32 bits, to the code that it patches. */
struct patch_format {
	uint8_t entry_size;
	uint8_t length_at; /* where an entry has the length of that code; or 0 */
	uint8_t length;
};

static int64_t distance_at(const struct elf_image *image, const struct elf_section *table,
			   uint64_t entry)
{
	return sign_extend(load_uint(table->data + entry, 4, image->big_endian), 32);
}

static void mark_entry(const struct section_window *window, const struct elf_section *table,
		       struct patch_format format, uint64_t entry, uint64_t site)
{
	mark_patched(window, site,
		     format.length_at ? table->data[entry + format.length_at] : format.length);
}

static void mark_linked_table(const struct section_window *window, const struct elf_section *table,
			      struct patch_format format)
{
	for (uint64_t entry = 0; entry < table->size; entry += format.entry_size)
		mark_entry(window, table, format, entry,
			   table->address + entry +
				   (uint64_t)distance_at(window->image, table, entry) -
				   window->section->address);
}

static void mark_module_table(const struct section_window *window, const struct elf_section *table,
			      struct patch_format format)
{
	const struct elf_image *image = window->image;
	struct elf_relocations relocations;
	struct elf_symbols symbols;
	struct error ignored;

	if (!open_relocations(image, table, &relocations) ||
	    !elf_symbols_find_unchecked(image, SHT_SYMTAB, &symbols, &ignored))
		return;
	for (size_t i = 0; i < relocations.count; i++) {
		struct elf_relocation relocation = elf_relocation_at(&relocations, i);
		uint64_t entry = relocation.offset;

		if (entry >= table->size || entry % format.entry_size ||
		    relocation.symbol >= symbols.count)
			continue;

		struct elf_symbol symbol = elf_symbol_at(&symbols, relocation.symbol);
		if (symbol.section == window->section - image->sections)
			mark_entry(window, table, format, entry,
				   symbol.value + relocation.addend +
					   (uint64_t)distance_at(image, table, entry));
	}
}

static void mark_table(const struct section_window *window, const struct elf_section *table,
		       struct patch_format format)
{
	if (!table->data || table->size % format.entry_size)
		return;
	if (window->image->type == ET_REL)
		mark_module_table(window, table, format);
	else
		mark_linked_table(window, table, format);
}

/*
 * struct alt_instr has had three sizes, and no table says which it is. Reading it in each that
 * divides it marks a little too much at worst.
 */
static bool mark_patch_tables(const struct section_window *window)
{
	static const struct patch_format alternatives[] = { { 12, 10 }, { 13, 10 }, { 14, 12 } };
	unsigned count = 0;

	for (uint32_t i = 1; i < window->image->section_count; i++) {
		const struct elf_section *table = &window->image->sections[i];

		if (text_equal(table->name, ".altinstructions"))
			for (size_t j = 0; j < COUNT_OF(alternatives); j++)
				mark_table(window, table, alternatives[j]);
		else if (text_starts_with(table->name, "runtime_ptr_"))
			mark_table(window, table, (struct patch_format){ 4, .length = 16 });
		else if (text_starts_with(table->name, "runtime_shift_"))
			mark_table(window, table, (struct patch_format){ 4, .length = 4 });
		else
			continue;
		if (++count > PATCH_TABLES_MAX)
			return false;
	}
	return true;
}

bool kernel_image_mark_patched(const struct elf_image *image, const struct elf_section *section,
			       uint64_t offset, size_t size, bool *is_fixed)
{
	struct section_window window = { image, section, offset, size, is_fixed };

	for (size_t i = 0; i < size; i++)
		is_fixed[i] = offset + i < section->size;
	return mark_patch_tables(&window) && (image->type != ET_REL || mark_relocations(&window));
}

bool kernel_image_in_tree(const struct elf_image *image)
{
	const struct elf_section *modinfo = elf_find_section(image, ".modinfo");

	return modinfo && modinfo->data && memmem(modinfo->data, modinfo->size, "intree=Y", 9);
}
