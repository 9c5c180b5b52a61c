#include "elf/crel.h"

#include <limits.h>

#include "elf/relocations.h"

/* The low bits of a section's first number. The rest is the count of its entries. */
enum {
	HEADER_SHIFT = 3, /* every offset is stored without this many low bits */
	HEADER_ADDENDS = 4,
	HEADER_BITS = 3,
};

/* The low bits of an entry's first number: which other differences follow that of the offset. */
enum {
	NEW_SYMBOL = 1,
	NEW_TYPE = 2,
	NEW_ADDEND = 4,
};

static void advance(struct cursor *c, uint64_t header, struct elf_relocation *entry)
{
	unsigned flag_bits = header & HEADER_ADDENDS ? 3 : 2;
	uint8_t first = cursor_u8(c);
	uint64_t distance = (first & 0x7f) >> flag_bits;

	/* With its flags the number can exceed 64 bits, so its first byte is read apart. */
	if (first & 0x80)
		distance |= cursor_uleb(c) << (7 - flag_bits);
	entry->offset += distance << (header & HEADER_SHIFT);
	if (first & NEW_SYMBOL)
		entry->symbol += (uint32_t)cursor_leb128(c, true);
	if (first & NEW_TYPE)
		entry->type += (uint32_t)cursor_leb128(c, true);
	if (first & NEW_ADDEND && header & HEADER_ADDENDS)
		entry->addend += cursor_leb128(c, true);
}

/* Fills three words, of which REL uses two. False if the class has no room for the entry. */
static bool encode(const struct elf_image *image, const struct elf_relocation *entry, uint8_t *to)
{
	size_t word = elf_word_size(image);
	bool big = image->big_endian;

	store_uint(to, word, big, entry->offset);
	store_uint(to + 2 * word, word, big, entry->addend);
	if (!image->is64) {
		store_uint(to + 4, 4, big, ELF32_R_INFO(entry->symbol, entry->type));
		return entry->symbol < 1 << 24 && entry->type < 1 << 8;
	}
	if (arch_find(image->machine)->info_layout == INFO_THREE_TYPES) {
		store_uint(to + 8, 4, big, entry->symbol);
		store_uint(to + 12, 4, true, entry->type);
	} else {
		store_uint(to + 8, 8, big, ELF64_R_INFO(entry->symbol, entry->type));
	}
	return true;
}

/* Leaves the section's offset in `storage` as its `offset`. */
static bool expand_section(const struct elf_image *image, struct elf_section *section,
			   const struct limits *limits, struct spool *storage, struct error *err)
{
	struct cursor c = elf_section_cursor(image, section);
	uint64_t header = section->size ? cursor_uleb(&c) : HEADER_ADDENDS;
	uint64_t count = header >> HEADER_BITS;
	struct elf_relocation entry = { 0 };

	if (section->flags & SHF_COMPRESSED)
		return fail(err, ERR_UNSUPPORTED, "%s: compressed CREL for code", section->name);
	if (c.failed || count > cursor_remaining(&c))
		return cursor_error(&c, err, "truncated CREL");
	section->type = header & HEADER_ADDENDS ? SHT_RELA : SHT_REL;
	section->entry_size =
		header & HEADER_ADDENDS ? ELF_SIZEOF(image, Rela) : ELF_SIZEOF(image, Rel);
	section->alignment = elf_word_size(image);
	section->offset = storage->size;
	section->size = count * section->entry_size;
	if (section->size > limits->section_size)
		return fail(err, ERR_LIMIT, "%s: expands to more than --max-section-size",
			    section->name);
	if (!range_fits(storage->size, section->size, limits->member_size))
		return fail(err, ERR_LIMIT,
			    "the CREL sections expand to more than --max-member-size");

	while (count) {
		uint8_t batch[256 * sizeof(Elf64_Rela)];
		size_t size = 0;

		for (; count && size + sizeof(Elf64_Rela) <= sizeof batch; count--) {
			advance(&c, header, &entry);
			if (c.failed)
				return cursor_error(&c, err, "truncated CREL");
			if (!encode(image, &entry, batch + size))
				return cursor_error(&c, err, "a CREL symbol or type is too large");
			size += section->entry_size;
		}
		if (!writer_write(&storage->writer, BYTES(batch, size), err))
			return false;
	}
	return true;
}

/* The new name goes after the old table, as the old one may share its bytes with others. */
static void rename_section(const struct elf_image *image, struct elf_section *section,
			   struct buffer *names)
{
	const char *target =
		section->info < image->section_count ? image->sections[section->info].name : "";

	if (!*target || strnlen(target, NAME_MAX) == NAME_MAX)
		return;
	section->name_offset = (uint32_t)(image->sections[image->names_index].size + names->size);
	buffer_printf(names, "%s%s%c", section->type == SHT_RELA ? ".rela" : ".rel", target, 0);
}

bool crel_expand(struct elf_image *image, const struct limits *limits, struct spool *storage,
		 struct error *err)
{
	AUTO_ARRAY struct uint32_array moved = { 0 };
	AUTO_BUFFER struct buffer names = { 0 };

	for (uint32_t i = 1; i < image->section_count; i++) {
		struct elf_section *section = &image->sections[i];

		if (section->type != ELF_SHT_CREL)
			continue;
		if (!expand_section(image, section, limits, storage, err))
			return false;
		rename_section(image, section, &names);
		array_push(&moved, i);
	}
	if (!moved.count)
		return array_check(&moved, err);

	struct elf_section *name_table = &image->sections[image->names_index];
	if (names.size) {
		name_table->offset = storage->size;
		if (!writer_write(&storage->writer, elf_section_bytes(name_table), err) ||
		    !writer_write(&storage->writer, buffer_bytes(&names), err))
			return false;
		name_table->size += names.size;
		array_push(&moved, image->names_index);
	}
	if (!buffer_check(&names, err) || !array_check(&moved, err) || !spool_seal(storage, err))
		return false;
	ARRAY_FOREACH(index, &moved) {
		struct elf_section *section = &image->sections[*index];

		section->data = section->size ? storage->data + section->offset : NULL;
	}
	for (uint32_t i = 1; names.size && i < image->section_count; i++)
		image->sections[i].name = elf_string(name_table, image->sections[i].name_offset);
	return true;
}
