/*
 * For targets that read DWARF. In an ELF file most changes hit a header or move a section, so an
 * input may also be bare sections, as bare_dwarf.py writes them: a byte of flags, then the contents
 * of each, with a separator between them. An ELF file is made around those.
 */
#pragma once

#include "tests/fuzz/one_file.h"

#define BARE_SEPARATOR "=||="

enum {
	BARE_ONE_UNIT = 1, /* the first unit and line table reach to the ends of their sections */
	BARE_TEXT = 0x1000,
	BARE_TEXT_SIZE = 0x100,
};

static inline struct bytes bare_next_section(struct cursor *c)
{
	size_t room = cursor_remaining(c), gap = strlen(BARE_SEPARATOR);
	const uint8_t *start = c->bytes.data + c->offset;
	const uint8_t *end = memmem(start, room, BARE_SEPARATOR, gap);

	cursor_bytes(c, end ? (size_t)(end - start) + gap : room);
	return BYTES(start, end ? (size_t)(end - start) : room);
}

static inline void bare_wrap(struct bytes input, struct buffer *file)
{
	static const char names[] =
		"\0.shstrtab\0.text\0.debug_info\0.debug_line\0.debug_abbrev\0.debug_str\0"
		".debug_line_str\0.debug_str_offsets\0.debug_addr\0.debug_ranges\0"
		".debug_rnglists\0.debug_types";
	enum {
		NAMES = 1,
		TEXT,
		INFO,
		LINE,
		COUNT = 13
	};
	Elf64_Shdr sections[COUNT] = {
		[NAMES] = { .sh_type = SHT_STRTAB,
			    .sh_offset = sizeof(Elf64_Ehdr) + sizeof sections,
			    .sh_size = sizeof names },
		[TEXT] = { .sh_type = SHT_NOBITS,
			   .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
			   .sh_addr = BARE_TEXT,
			   .sh_size = BARE_TEXT_SIZE },
	};
	Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
			     BYTE_ORDER == BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_EXEC,
		.e_machine = EM_X86_64,
		.e_version = EV_CURRENT,
		.e_shoff = sizeof header,
		.e_ehsize = sizeof header,
		.e_shentsize = sizeof *sections,
		.e_shnum = COUNT,
		.e_shstrndx = NAMES,
	};
	struct cursor c = cursor_over("input", input, false);
	uint8_t flags = cursor_u8(&c);

	buffer_append(file, &header, sizeof header);
	buffer_extend(file, sizeof sections);
	buffer_append(file, names, sizeof names);
	for (uint32_t i = 1, name = 1; i < COUNT; i++, name += strlen(names + name) + 1) {
		sections[i].sh_name = name;
		if (i < INFO)
			continue;

		struct bytes contents = bare_next_section(&c);
		sections[i].sh_type = SHT_PROGBITS;
		sections[i].sh_offset = file->size;
		sections[i].sh_size = contents.size;
		buffer_append(file, contents.data, contents.size);
		if (file->failed)
			abort();
		if (flags & BARE_ONE_UNIT && i <= LINE && contents.size >= 4)
			store_uint(file->data + sections[i].sh_offset, 4, BYTE_ORDER == BIG_ENDIAN,
				   contents.size - 4);
	}
	memcpy(file->data + sizeof header, sections, sizeof sections);
}

/* Takes an ELF file as it is. The file may be NULL. */
static inline struct one_file one_file_of_dwarf(const uint8_t *data, size_t size)
{
	AUTO_BUFFER struct buffer file = { 0 };

	if (!size || elf_has_magic(BYTES(data, size)))
		return one_file_of(data, size);
	bare_wrap(BYTES(data, size), &file);
	return one_file_of(file.data, file.size);
}
