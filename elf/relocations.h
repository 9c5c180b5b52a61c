/* A REL or RELA section of either class and byte order, read as one kind of entry. */
#pragma once

#include "elf/arch.h"

struct elf_relocation {
	uint64_t offset;
	uint64_t addend; /* 0 for REL, whose addend is in the field */
	uint32_t type;
	uint32_t symbol; /* not checked */
};
DEFINE_ARRAY(elf_relocation);

/* Borrows from its image. */
struct elf_relocations {
	const struct elf_image *image;
	const struct elf_section *section;
	const uint8_t *data; /* the section's */
	size_t count;
	unsigned entry_size;
	bool has_addends, is64, big_endian;
	enum info_layout info_layout;
};

MUST_CHECK static inline bool elf_relocations_open(const struct elf_image *image,
						   const struct elf_section *section,
						   struct elf_relocations *table, struct error *err)
{
	const struct arch *arch = arch_find(image->machine);
	bool has_addends = section->type == SHT_RELA;
	unsigned entry_size = elf_word_size(image) * (has_addends ? 3 : 2);

	if (section->type == ELF_SHT_CREL)
		return fail(err, ERR_UNSUPPORTED,
			    "%s: is in CREL form; use the output of `relinfo relocate`",
			    section->name);
	if (section->size % entry_size)
		return fail(err, ERR_BAD_INPUT, "%s: ends in the middle of a relocation",
			    section->name);
	*table = (struct elf_relocations){
		.image = image,
		.section = section,
		.data = section->data,
		.count = section->size / entry_size,
		.entry_size = entry_size,
		.has_addends = has_addends,
		.is64 = image->is64,
		.big_endian = image->big_endian,
		.info_layout = arch ? arch->info_layout : INFO_PLAIN,
	};
	return true;
}

/* `index` is below `count`, here and below. */
static inline uint64_t elf_relocation_offset_at(const struct elf_relocations *table, size_t index)
{
	const uint8_t *entry = table->data + index * table->entry_size;

	return table->is64 ? load_uint(entry, 8, table->big_endian)
			   : load_uint(entry, 4, table->big_endian);
}

__attribute__((always_inline)) static inline struct elf_relocation
elf_relocation_at(const struct elf_relocations *table, size_t index)
{
	const uint8_t *entry = table->data + index * table->entry_size;
	bool big = table->big_endian;

	if (table->is64) {
		uint64_t info = load_uint(entry + 8, 8, big);

		if (table->info_layout == INFO_THREE_TYPES)
			info = load_uint(entry + 8, 4, big) << 32 | load_uint(entry + 12, 4, true);
		else if (table->info_layout == INFO_TYPE_WITH_DATA)
			info &= ~UINT64_C(0xffffff00);
		return (struct elf_relocation){
			.offset = load_uint(entry, 8, big),
			.addend = table->has_addends ? load_uint(entry + 16, 8, big) : 0,
			.type = (uint32_t)ELF64_R_TYPE(info),
			.symbol = (uint32_t)ELF64_R_SYM(info),
		};
	}

	uint32_t info = (uint32_t)load_uint(entry + 4, 4, big);
	return (struct elf_relocation){
		.offset = load_uint(entry, 4, big),
		.addend = table->has_addends
				  ? (uint64_t)sign_extend(load_uint(entry + 8, 4, big), 32)
				  : 0,
		.type = ELF32_R_TYPE(info),
		.symbol = ELF32_R_SYM(info),
	};
}
