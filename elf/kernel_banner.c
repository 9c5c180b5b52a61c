#include "elf/kernel_banner.h"

#include "base/text.h"
#include "elf/symbols.h"

/* By its symbol, as since Linux 6.1 a kernel also holds a banner without the build's number. */
const char *elf_kernel_banner(const struct elf_image *image, const struct elf_image *contents)
{
	struct elf_symbols symbols;
	struct error ignored;

	if (!elf_symbols_find_unchecked(image, SHT_SYMTAB, &symbols, &ignored))
		return NULL;
	for (size_t i = 1; i < symbols.count; i++) {
		struct elf_symbol symbol = elf_symbol_at(&symbols, i);

		if (symbol.section >= image->section_count ||
		    !text_equal(elf_symbol_name(&symbols, &symbol), "linux_banner"))
			continue;

		const struct elf_section *section = &image->sections[symbol.section];
		if (contents != image && !(section = elf_find_section(contents, section->name)))
			return NULL;

		struct cursor c = elf_section_cursor(contents, section);
		cursor_seek(&c, symbol.value - section->address);
		return cursor_string(&c);
	}
	return NULL;
}
