/*
 * The symbols and sections of a file, by address and by name. Addresses are the file's. The table
 * has one packed form, which is read from the file's address index or else made in memory.
 */
#pragma once

#include <zstd.h>

#include "inspector/addresses/module_text.h"
#include "inspector/addresses/symbol_list.h"

struct symbol_table;

/*
 * The file owns the table, which is empty if there are no symbols. Those that a debug file
 * lacks, or cannot place, are taken from its executable in `catalog`.
 */
MUST_CHECK bool symbol_table_of(struct debug_file *file, struct catalog *catalog,
				struct symbol_table **out, struct error *err);

/* The same for the file's variables, and the labels in its data. */
MUST_CHECK bool symbol_table_of_data(struct debug_file *file, struct symbol_table **out,
				     struct error *err);

/* Appends the packed form. Without `zstd` the names are not compressed. */
MUST_CHECK bool symbol_table_write(const struct symbol_list *list, ZSTD_CCtx *zstd,
				   struct buffer *out, struct error *err);

/* Why some symbols are left out, or NULL. */
const char *symbol_table_problem(const struct symbol_table *table);

/* Every function, by address, with aliases and bare labels. */
const struct function_symbol *symbol_table_all(const struct symbol_table *table, size_t *count);

/* The function that holds `address`, or NULL. Of aliases, a global one is preferred. */
const struct function_symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

/*
 * The functions that share the stem of `name`, which is what comes before a compiler's suffix such
 * as ".isra.0". They come by address: the first if `last` is NULL, and else the one after it.
 */
const struct function_symbol *symbol_table_of_stem(const struct symbol_table *table,
						   const char *name,
						   const struct function_symbol *last);

/*
 * The functions of that name, in the same way. The name may lack what link-time optimisation adds
 * (".llvm.HASH", ".1"), as it does in kallsyms.
 */
const struct function_symbol *symbol_table_named(const struct symbol_table *table, const char *name,
						 const struct function_symbol *last);

/* The allocated section that holds `address`, or NULL. */
const struct elf_section *symbol_table_section(const struct symbol_table *table, uint64_t address);

const struct module_text *symbol_table_module_text(const struct symbol_table *table);
