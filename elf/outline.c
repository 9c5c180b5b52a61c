#include "elf/outline.h"

enum {
	SECTION_SIZE_MIN = 10 /* a byte for each field */
};

static void append_numbers(struct buffer *out, const uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		buffer_append_uleb(out, numbers[i]);
}

void elf_outline_write(const struct elf_image *image, struct buffer *out)
{
	const uint64_t header[] = { image->is64,          image->big_endian,   image->type,
				    image->machine,       image->flags,        image->entry,
				    image->segment_count, image->section_count };

	append_numbers(out, header, COUNT_OF(header));
	if (image->segment_count)
		buffer_append(out, image->data + image->segment_table,
			      image->segment_count * ELF_SIZEOF(image, Phdr));
	for (uint32_t i = 0; i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];
		const uint64_t fields[] = { section->type, section->flags,     section->address,
					    section->size, section->alignment, section->entry_size,
					    section->link, section->info,      section->offset };

		buffer_append(out, section->name, strlen(section->name) + 1);
		append_numbers(out, fields, COUNT_OF(fields));
	}
}

static void read_section(struct cursor *c, struct elf_section *section)
{
	section->name = cursor_string(c) ?: "";
	section->type = (uint32_t)cursor_uleb(c);
	section->flags = cursor_uleb(c);
	section->address = cursor_uleb(c);
	section->size = cursor_uleb(c);
	section->alignment = cursor_uleb(c);
	section->entry_size = cursor_uleb(c);
	section->link = (uint32_t)cursor_uleb(c);
	section->info = (uint32_t)cursor_uleb(c);
	section->offset = cursor_uleb(c);
}

bool elf_outline_read(struct cursor *c, struct elf_image *image, struct error *err)
{
	*image = (struct elf_image){ .is64 = cursor_uleb(c) != 0 };
	image->big_endian = cursor_uleb(c) != 0;
	image->type = (uint16_t)cursor_uleb(c);
	image->machine = (uint16_t)cursor_uleb(c);
	image->flags = (uint32_t)cursor_uleb(c);
	image->entry = cursor_uleb(c);
	image->segment_count = (uint32_t)cursor_uleb(c);

	uint64_t section_count = cursor_uleb(c);
	uint64_t table_size = (uint64_t)image->segment_count * ELF_SIZEOF(image, Phdr);
	image->data = (uint8_t *)cursor_bytes(c, table_size);
	if (c->failed || section_count > cursor_remaining(c) / SECTION_SIZE_MIN ||
	    section_count > INT32_MAX)
		return cursor_error(c, err, "truncated");
	image->size = (size_t)table_size;
	image->sections = calloc(section_count + 1, sizeof *image->sections);
	if (!image->sections)
		return fail_no_memory(err);
	image->section_count = (uint32_t)section_count;
	for (uint32_t i = 0; i < section_count; i++)
		read_section(c, &image->sections[i]);
	return !c->failed || cursor_error(c, err, "truncated");
}
