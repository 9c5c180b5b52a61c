/*
 * An ELF file in memory, of either class and byte order, with its headers decoded and every
 * section's extent checked. The image borrows the bytes; nothing here writes to them.
 */
#pragma once

#include <elf.h>

#include "base/cursor.h"

/* Compact relocations (crel.h), under the number that LLVM uses until the ELF standard gives one.
 */
#define ELF_SHT_CREL UINT32_C(0x40000014)

struct elf_section {
	const char *name; /* never NULL */
	uint8_t *data;    /* `size` bytes; NULL if the file holds none */
	uint64_t flags, address, offset, size, alignment, entry_size;
	uint32_t name_offset, type, link, info;
};

struct elf_segment {
	uint32_t type, flags;
	uint64_t offset, address, file_size, memory_size, alignment;
};

struct elf_image {
	uint8_t *data;
	size_t size;
	bool is64;
	bool big_endian;
	uint16_t type, machine;
	uint32_t flags;
	uint64_t entry;
	uint64_t segment_table; /* file offset */
	uint32_t segment_count;
	uint32_t section_count;
	uint32_t names_index;
	struct elf_section *sections; /* owned */
};

static inline bool elf_has_magic(struct bytes head)
{
	return bytes_start_with(head, BYTES_LITERAL(ELFMAG));
}

MUST_CHECK bool elf_image_init(struct elf_image *image, uint8_t *data, size_t size,
			       struct error *err);
void elf_image_fini(struct elf_image *image);

/* Needed before writing to one section in place, or packing them, which could multiply the file. */
MUST_CHECK bool elf_check_no_overlap(const struct elf_image *image, struct error *err);

/* The size of an address. */
static inline unsigned elf_word_size(const struct elf_image *image)
{
	return image->is64 ? 8 : 4;
}

/* The size of Elf32_NAME or Elf64_NAME, whichever the image uses. */
#define ELF_SIZEOF(image, name) ((image)->is64 ? sizeof(Elf64_##name) : sizeof(Elf32_##name))

/* The first section of that name, or NULL. */
struct elf_section *elf_find_section(const struct elf_image *image, const char *name);

/* The first section of relocations for `target`, or NULL. */
const struct elf_section *elf_find_relocations(const struct elf_image *image,
					       const struct elf_section *target);

/* Whether it holds a program's or a producer's bytes, rather than none or one of ELF's tables. */
static inline bool elf_section_holds_data(const struct elf_section *section)
{
	return section->type == SHT_PROGBITS ||
	       (section->type >= SHT_LOPROC && section->type <= SHT_HIPROC);
}

/* Whether it is a non-allocated DWARF section, compressed or not. */
bool elf_section_is_debug(const struct elf_section *section);

static inline bool elf_section_is_relocations(const struct elf_section *section)
{
	return section->type == SHT_REL || section->type == SHT_RELA ||
	       section->type == ELF_SHT_CREL;
}

/* Whether `section` holds relocations for a debug section. */
bool elf_relocates_debug(const struct elf_image *image, const struct elf_section *section);

static inline struct bytes elf_section_bytes(const struct elf_section *section)
{
	return BYTES(section->data, section->data ? section->size : 0);
}

static inline struct cursor elf_section_cursor(const struct elf_image *image,
					       const struct elf_section *section)
{
	return cursor_over(section->name, elf_section_bytes(section), image->big_endian);
}

/* The string at `offset` in a string table, or NULL if there is none. */
const char *elf_string(const struct elf_section *table, uint64_t offset);

/* `index` is below segment_count. The segment's extent is not checked. */
struct elf_segment elf_segment_at(const struct elf_image *image, uint32_t index);
