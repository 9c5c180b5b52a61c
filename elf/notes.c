#include "elf/notes.h"

static bool find_build_id_note(struct cursor c, uint64_t alignment, struct build_id *id)
{
	unsigned padding = alignment == 8 ? 8 : 4;

	while (cursor_remaining(&c)) {
		uint32_t name_size = cursor_u32(&c), size = cursor_u32(&c), type = cursor_u32(&c);
		const uint8_t *name = cursor_bytes(&c, name_size);

		cursor_align(&c, padding);
		const uint8_t *contents = cursor_bytes(&c, size);
		cursor_align(&c, padding);
		if (name && contents && type == NT_GNU_BUILD_ID &&
		    name_size == sizeof ELF_NOTE_GNU && memcmp(name, ELF_NOTE_GNU, name_size) == 0)
			return build_id_from_bytes(BYTES(contents, size), id);
	}
	return false;
}

/* Segments may overlap, so no more bytes are read than the file has. */
static void read_build_id_from_segments(const struct elf_image *image, struct build_id *id)
{
	uint64_t budget = image->size;

	for (uint32_t i = 0; i < image->segment_count; i++) {
		struct elf_segment segment = elf_segment_at(image, i);

		if (segment.type != PT_NOTE || segment.file_size > budget ||
		    !range_fits(segment.offset, segment.file_size, image->size))
			continue;
		budget -= segment.file_size;

		struct bytes notes = BYTES(image->data + segment.offset, segment.file_size);
		if (find_build_id_note(cursor_over("notes", notes, image->big_endian),
				       segment.alignment, id))
			return;
	}
}

void elf_read_build_id(const struct elf_image *image, struct build_id *id)
{
	for (uint32_t i = 1; i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];

		if (section->type == SHT_NOTE &&
		    find_build_id_note(elf_section_cursor(image, section), section->alignment, id))
			return;
	}
	if (!image->section_count)
		read_build_id_from_segments(image, id);
}
