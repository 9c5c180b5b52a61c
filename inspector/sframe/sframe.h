/* A file's SFrame functions, each at its true place. */
#pragma once

#include "inspector/debug_file.h"
#include "inspector/sframe/decode.h"

#define SFRAME_SECTION ".sframe"

struct sframe_place {
	const struct sframe_function *function;
	const struct elf_section *section; /* NULL if none holds it, as when it was discarded */
	uint64_t address;                  /* the file's own; in ET_REL, unset without `section` */
};

struct sframe {
	struct sframe_section section;
	size_t count;
	struct sframe_place *places; /* in the section's order */
	size_t placed_count;
	uint32_t *by_address; /* the indices of the places that have a section and a size */
};

static inline bool sframe_section_is_code(const struct elf_section *section)
{
	return section->flags & SHF_ALLOC && section->flags & SHF_EXECINSTR && section->size;
}

/* The file, which has the section, owns the result. */
MUST_CHECK bool sframe_of(struct debug_file *file, const struct sframe **out, struct error *err);

/* The function that holds `address`, or NULL. */
const struct sframe_place *sframe_find(const struct sframe *sframe, uint64_t address);

/* The row in force at `address`, within that function. False if there is none. */
static inline bool sframe_find_row(const struct sframe *sframe, const struct sframe_place *place,
				   uint64_t address, struct sframe_row *row)
{
	return sframe_row_at(&sframe->section, place->function, address - place->address, row);
}
