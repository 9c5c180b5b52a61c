#include "elf/image.h"

#include <inttypes.h>

#include "base/text.h"

static struct cursor cursor_at(const struct elf_image *image, const char *name, uint64_t offset)
{
	struct cursor c = cursor_over(name, BYTES(image->data, image->size), image->big_endian);

	cursor_seek(&c, offset);
	return c;
}

static struct elf_section read_section_header(const struct elf_image *image, struct cursor *c)
{
	unsigned word = elf_word_size(image);
	struct elf_section section = { .name = "" };

	section.name_offset = cursor_u32(c);
	section.type = cursor_u32(c);
	section.flags = cursor_uint(c, word);
	section.address = cursor_uint(c, word);
	section.offset = cursor_uint(c, word);
	section.size = cursor_uint(c, word);
	section.link = cursor_u32(c);
	section.info = cursor_u32(c);
	section.alignment = cursor_uint(c, word);
	section.entry_size = cursor_uint(c, word);
	return section;
}

static bool read_section_headers(struct elf_image *image, uint64_t table, struct error *err)
{
	struct cursor c = cursor_at(image, "section headers", table), peek = c;
	struct elf_section first = read_section_header(image, &peek);

	/* Numbers too large for the ELF header's 16 bits are kept in section 0. */
	uint64_t count = image->section_count ? image->section_count : first.size;
	if (image->names_index == SHN_XINDEX)
		image->names_index = first.link;
	if (image->segment_count == PN_XNUM)
		image->segment_count = first.info;
	image->section_count = 0;

	if (peek.failed || count > INT32_MAX ||
	    count > cursor_remaining(&c) / ELF_SIZEOF(image, Shdr))
		return fail(err, ERR_BAD_INPUT,
			    "truncated: the section headers at offset 0x%" PRIx64
			    " run past the end of the file",
			    table);
	if (!count)
		return true;
	image->sections = calloc(count, sizeof *image->sections);
	if (!image->sections)
		return fail_no_memory(err);
	image->section_count = (uint32_t)count;
	for (uint32_t i = 0; i < count; i++)
		image->sections[i] = read_section_header(image, &c);
	image->sections[0] = (struct elf_section){ .name = "" };
	return true;
}

static bool locate_contents(const struct elf_image *image, struct elf_section *section,
			    struct error *err)
{
	/* The other fields of an inactive header mean nothing. */
	if (section->type == SHT_NULL)
		section->size = 0;
	if (section->type == SHT_NOBITS || !section->size)
		return true;
	if (!range_fits(section->offset, section->size, image->size))
		return fail(err, ERR_BAD_INPUT,
			    "section %td '%s': 0x%" PRIx64 " bytes at offset 0x%" PRIx64
			    " run past the end of the file",
			    section - image->sections, section->name, section->size,
			    section->offset);
	section->data = image->data + section->offset;
	return true;
}

static bool locate_sections(struct elf_image *image, struct error *err)
{
	struct elf_section *names = NULL;

	if (image->section_count && image->names_index != SHN_UNDEF) {
		if (image->names_index >= image->section_count ||
		    image->sections[image->names_index].type != SHT_STRTAB)
			return fail(err, ERR_BAD_INPUT, "section %u cannot hold the section names",
				    image->names_index);
		names = &image->sections[image->names_index];
		if (!locate_contents(image, names, err))
			return false;
	}
	for (uint32_t i = 1; i < image->section_count; i++) {
		struct elf_section *section = &image->sections[i];
		const char *name = names ? elf_string(names, section->name_offset) : "";

		if (!name)
			return fail(err, ERR_BAD_INPUT,
				    "section %u has no name at offset 0x%x of the name table", i,
				    section->name_offset);
		section->name = name;
		if (!locate_contents(image, section, err))
			return false;
	}
	return true;
}

/*
 * Sections may share bytes, and so may their names. Unless that is bounded, work on each section in
 * turn can cost the square of the file's size.
 */
static bool check_sharing(const struct elf_image *image, struct error *err)
{
	enum {
		USES_OF_A_BYTE_MAX = 8
	};
	uint64_t total = 0;

	for (uint32_t i = 1; i < image->section_count; i++) {
		total += strlen(image->sections[i].name) +
			 elf_section_bytes(&image->sections[i]).size;
		if (total / USES_OF_A_BYTE_MAX > image->size)
			return fail(err, ERR_BAD_INPUT,
				    "its sections, or their names, overlap many times over");
	}
	return true;
}

static bool read_identification(struct elf_image *image, struct error *err)
{
	const uint8_t *ident = image->data;

	if (!elf_has_magic(BYTES(ident, image->size)))
		return fail(err, ERR_BAD_INPUT, "not an ELF file");
	if (image->size < EI_NIDENT)
		return fail(err, ERR_BAD_INPUT, "truncated ELF header");
	if (ident[EI_CLASS] != ELFCLASS32 && ident[EI_CLASS] != ELFCLASS64)
		return fail(err, ERR_BAD_INPUT, "unknown ELF class %u", ident[EI_CLASS]);
	if (ident[EI_DATA] != ELFDATA2LSB && ident[EI_DATA] != ELFDATA2MSB)
		return fail(err, ERR_BAD_INPUT, "unknown ELF byte order %u", ident[EI_DATA]);
	image->is64 = ident[EI_CLASS] == ELFCLASS64;
	image->big_endian = ident[EI_DATA] == ELFDATA2MSB;
	return true;
}

bool elf_image_init(struct elf_image *image, uint8_t *data, size_t size, struct error *err)
{
	*image = (struct elf_image){ .size = size };
	image->data = data;
	if (!read_identification(image, err))
		return false;

	struct cursor c = cursor_at(image, "ELF header", EI_NIDENT);
	unsigned word = elf_word_size(image);

	image->type = cursor_u16(&c);
	image->machine = cursor_u16(&c);
	cursor_u32(&c); /* e_version */
	image->entry = cursor_uint(&c, word);
	image->segment_table = cursor_uint(&c, word);
	uint64_t section_table = cursor_uint(&c, word);
	image->flags = cursor_u32(&c);
	cursor_u16(&c); /* e_ehsize */
	uint16_t segment_size = cursor_u16(&c);
	image->segment_count = cursor_u16(&c);
	uint16_t section_size = cursor_u16(&c), section_count = cursor_u16(&c);
	image->names_index = cursor_u16(&c);
	if (c.failed)
		return cursor_error(&c, err, "truncated");

	if (section_table) {
		if (section_size != ELF_SIZEOF(image, Shdr))
			return fail(err, ERR_BAD_INPUT, "section headers cannot be %u bytes each",
				    section_size);
		image->section_count = section_count;
		if (!read_section_headers(image, section_table, err))
			return false;
	}
	if (image->segment_count &&
	    (segment_size != ELF_SIZEOF(image, Phdr) ||
	     !range_fits(image->segment_table, (uint64_t)image->segment_count * segment_size,
			 size)))
		return fail(err, ERR_BAD_INPUT,
			    "the program headers at offset 0x%" PRIx64 " are malformed or cut off",
			    image->segment_table);
	return locate_sections(image, err) && check_sharing(image, err);
}

void elf_image_fini(struct elf_image *image)
{
	free(image->sections);
	*image = (struct elf_image){ 0 };
}

struct elf_section *elf_find_section(const struct elf_image *image, const char *name)
{
	for (uint32_t i = 1; i < image->section_count; i++)
		if (text_equal(image->sections[i].name, name))
			return &image->sections[i];
	return NULL;
}

const struct elf_section *elf_find_relocations(const struct elf_image *image,
					       const struct elf_section *target)
{
	for (uint32_t i = 1; i < image->section_count; i++)
		if (elf_section_is_relocations(&image->sections[i]) &&
		    image->sections[i].info == target - image->sections)
			return &image->sections[i];
	return NULL;
}

bool elf_section_is_debug(const struct elf_section *section)
{
	return elf_section_holds_data(section) && !(section->flags & SHF_ALLOC) &&
	       (text_starts_with(section->name, ".debug_") ||
		text_starts_with(section->name, ".zdebug_") ||
		text_starts_with(section->name, ".gnu.debuglto_.debug_"));
}

const char *elf_string(const struct elf_section *table, uint64_t offset)
{
	if (!table->data || offset >= table->size || table->data[table->size - 1])
		return NULL;
	return (const char *)table->data + offset;
}

struct elf_segment elf_segment_at(const struct elf_image *image, uint32_t index)
{
	struct cursor c = cursor_at(image, "program headers",
				    image->segment_table + index * ELF_SIZEOF(image, Phdr));
	unsigned word = elf_word_size(image);
	struct elf_segment segment = { .type = cursor_u32(&c) };

	if (image->is64)
		segment.flags = cursor_u32(&c);
	segment.offset = cursor_uint(&c, word);
	segment.address = cursor_uint(&c, word);
	cursor_uint(&c, word); /* p_paddr */
	segment.file_size = cursor_uint(&c, word);
	segment.memory_size = cursor_uint(&c, word);
	if (!image->is64)
		segment.flags = cursor_u32(&c);
	segment.alignment = cursor_uint(&c, word);
	return segment;
}

static int compare_offsets(const void *left, const void *right)
{
	const struct elf_section *a = left, *b = right;

	return COMPARE(a->offset, b->offset);
}

bool elf_check_no_overlap(const struct elf_image *image, struct error *err)
{
	AUTO_FREE struct elf_section *sorted = calloc(image->section_count + 1, sizeof *sorted);
	size_t count = 1;

	if (!sorted)
		return fail_no_memory(err);
	sorted[0] =
		(struct elf_section){ .name = "the ELF header", .size = ELF_SIZEOF(image, Ehdr) };
	for (uint32_t i = 1; i < image->section_count; i++)
		if (image->sections[i].data)
			sorted[count++] = image->sections[i];
	qsort(sorted, count, sizeof *sorted, compare_offsets);
	for (size_t i = 1; i < count; i++)
		if (sorted[i].offset < sorted[i - 1].offset + sorted[i - 1].size)
			return fail(err, ERR_BAD_INPUT, "%s overlaps %s at file offset 0x%" PRIx64,
				    sorted[i].name, sorted[i - 1].name, sorted[i].offset);
	return true;
}

bool elf_relocates_debug(const struct elf_image *image, const struct elf_section *section)
{
	return elf_section_is_relocations(section) && !(section->flags & SHF_ALLOC) &&
	       section->info < image->section_count &&
	       elf_section_is_debug(&image->sections[section->info]);
}
