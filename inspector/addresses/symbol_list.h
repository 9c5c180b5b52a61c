/* Reads a file's symbols from its ELF tables. Addresses are the file's. */
#pragma once

#include "base/range_map.h"
#include "base/text.h"
#include "inspector/debug_file.h"

enum symbol_kind {
	SYMBOLS_OF_CODE,
	SYMBOLS_OF_DATA,
};

/* Or a variable, in a list of data. */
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

/* For the padding or type hash before a function, such as __pfx_read, "read"; else NULL. */
static inline const char *symbol_prefixed_function(const char *name)
{
	return text_starts_with(name, "__pfx_") || text_starts_with(name, "__cfi_") ? name + 6
										    : NULL;
}

struct symbol_list {
	/* By address; of aliases, the one to show comes last. The names live as long as the list.
	 */
	ARRAY(struct function_symbol) symbols;
	struct error problem; /* why some are left out; or ERR_NONE */

	/* The rest is private. */
	enum symbol_kind kind;
	const struct elf_image *image;
	struct range_map sections;
	struct spool mini_debuginfo; /* holds the names that came from it */
};

/*
 * Adds those of `executable`, unless it is NULL. A stripped file gives those of .dynsym and of its
 * MiniDebugInfo. Call symbol_list_fini() whether or not this succeeds.
 */
MUST_CHECK bool symbol_list_init(struct symbol_list *list, enum symbol_kind kind,
				 const struct debug_file *file, const struct debug_file *executable,
				 struct error *err);
void symbol_list_fini(struct symbol_list *list);

/* Whether a debug file that has so many functions lacks some, or cannot place them. */
bool symbols_need_executable(const struct debug_file *file, size_t function_count);

/* Fills and seals a map to the index of each section that is mapped. */
MUST_CHECK bool map_sections(const struct elf_image *image, struct range_map *sections,
			     struct error *err);

/* Whether the section takes up addresses of its own. .tbss shares those of what follows it. */
static inline bool section_is_mapped(const struct elf_section *section)
{
	return section->flags & SHF_ALLOC &&
	       !(section->flags & SHF_TLS && section->type == SHT_NOBITS);
}
