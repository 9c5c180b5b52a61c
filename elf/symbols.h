/* A symbol table of either class and byte order. It borrows from its image. */
#pragma once

#include "elf/image.h"

/* Values of elf_symbol.section beyond any real index, since SHN_ABS itself can be one. */
#define ELF_SECTION_ABSOLUTE UINT32_C(0xfffffff1)
#define ELF_SECTION_COMMON UINT32_C(0xfffffff2) /* also each CPU's own kinds of common */

struct elf_symbol {
	uint64_t value, size;
	uint32_t name_offset;
	uint32_t section; /* SHN_UNDEF, one of the above, or an index that is not checked */
	uint8_t type, binding, other;
};

struct elf_symbols {
	const struct elf_image *image;
	const struct elf_section *table, *names;
	const struct elf_section *large_indices; /* SHT_SYMTAB_SHNDX, or NULL */
	size_t count;
};

/*
 * Opens the first section of `type`, SHT_SYMTAB or SHT_DYNSYM. If there is none, `count` is 0. It
 * fails if the names, which can share their bytes, would take absurdly long to read one by one.
 */
MUST_CHECK bool elf_symbols_find(const struct elf_image *image, uint32_t type,
				 struct elf_symbols *symbols, struct error *err);

/* The same without that check, for a caller that reads no name to its end. */
MUST_CHECK bool elf_symbols_find_unchecked(const struct elf_image *image, uint32_t type,
					   struct elf_symbols *symbols, struct error *err);

/* `index` is below `count`, here and below. */
struct elf_symbol elf_symbol_at(const struct elf_symbols *symbols, size_t index);

/* Writes to the image's bytes. */
void elf_symbol_set_value(const struct elf_symbols *symbols, size_t index, uint64_t value);

/* Writes to the image's bytes. `section` is no higher than the one that the symbol is in. */
void elf_symbol_lower_section(const struct elf_symbols *symbols, size_t index, uint32_t section);

/* Empty if the symbol has no name, or a bad one. */
const char *elf_symbol_name(const struct elf_symbols *symbols, const struct elf_symbol *symbol);
