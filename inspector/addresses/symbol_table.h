/* The functions and sections of a file, by address. Addresses are the file's. */
#pragma once

#include "inspector/debug_file.h"

struct function_symbol {
	/* Of its code: no Thumb bit, and on 64-bit PowerPC ELFv1 not its descriptor. */
	uint64_t address;
	uint64_t size; /* as declared; 0 for a bare label */
	/* To the next symbol, which is what kallsyms calls the size, or to the section's end. */
	uint64_t span;
	const char *name; /* never empty; ELFv1's leading dot is left off */
	uint32_t section;
	uint8_t binding;
	bool ends_section; /* no symbol follows it there */
};

struct symbol_table;

/*
 * The file owns the table, which is empty if there are no symbols. Those that a debug file
 * lacks, or cannot place, are taken from its executable in `catalog`. A stripped file gives
 * those of .dynsym and of its MiniDebugInfo.
 */
MUST_CHECK bool symbol_table_of(struct debug_file *file, struct catalog *catalog,
				struct symbol_table **out, struct error *err);

/* Why some symbols are left out, or NULL. */
const char *symbol_table_problem(const struct symbol_table *table);

/* Every function, by address, with aliases and bare labels. */
const struct function_symbol *symbol_table_all(const struct symbol_table *table, size_t *count);

/* The function that holds `address`, or NULL. Of aliases, a global one is preferred. */
const struct function_symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

/*
 * The functions of that name, by address: the first if `last` is NULL, and else the one after it.
 * The name may lack what link-time optimisation adds (".llvm.HASH", ".1"), as it does in kallsyms.
 */
const struct function_symbol *symbol_table_named(const struct symbol_table *table, const char *name,
						 const struct function_symbol *last);

/* The allocated section that holds `address`, or NULL. */
const struct elf_section *symbol_table_section(const struct symbol_table *table, uint64_t address);

/* Whether the section takes up addresses of its own. .tbss shares those of what follows it. */
static inline bool section_is_mapped(const struct elf_section *section)
{
	return section->flags & SHF_ALLOC &&
	       !(section->flags & SHF_TLS && section->type == SHT_NOBITS);
}
