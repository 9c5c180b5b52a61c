/* All that the files of one build id know about unwinding. */
#pragma once

#include "inspector/addresses/resolver.h"
#include "inspector/sframe/sframe.h"
#include "inspector/unwind/step.h"

/* Good for the length of one question. It owns nothing, and any part may be NULL. */
struct unwind_tables {
	const struct sframe *sframe;
	Dwarf_CFI *eh_frame, *debug_frame;
	const struct symbol_table *symbols;
	const struct elf_image *code;
	bool loaded;
};

/* Does nothing if they are loaded. What is missing is no failure; a damaged section is. */
MUST_CHECK bool unwind_tables_load(struct unwind_tables *tables, struct resolver *resolver,
				   struct error *err);

/* The function that holds the file's `address`, moved by `bias`. */
struct function_code unwind_tables_function(const struct unwind_tables *tables, uint64_t address,
					    uint64_t bias);
