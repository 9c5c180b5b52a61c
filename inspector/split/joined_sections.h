/* Copies of the debug sections of a file with skeletons, to which its split units are appended. */
#pragma once

#include "base/stream.h"
#include "elf/image.h"

enum joined_section {
	JOINED_INFO,
	JOINED_TYPES,
	JOINED_ABBREV,
	JOINED_LINE,
	JOINED_STR,
	JOINED_STR_OFFSETS,
	JOINED_RNGLISTS,
	JOINED_COUNT,
};

/* A zeroed struct is empty. */
struct joined_sections {
	const struct elf_image *image; /* as libdw reads it; borrowed */
	struct buffer contents[JOINED_COUNT];
};

/* Running out of memory shows in joined_sections_check(). */
void joined_sections_init(struct joined_sections *sections, const struct elf_image *image);
void joined_sections_fini(struct joined_sections *sections);

/* Fails if memory ran out, or with ERR_LIMIT if a section has more than `size_max` bytes. */
MUST_CHECK bool joined_sections_check(const struct joined_sections *sections, uint64_t size_max,
				      struct error *err);

/* Writes the image as an ELF file, with these sections in place of its own. */
MUST_CHECK bool joined_sections_write(const struct joined_sections *sections, struct writer *out,
				      struct error *err);
