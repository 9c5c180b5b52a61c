#include "elf/writer.h"

#include <sys/param.h>

/* Enough for any reader; honouring a section's own alignment would let a file ask for gigabytes. */
enum {
	FILE_ALIGNMENT_MAX = 64
};

struct output {
	const struct elf_image *image;
	struct writer *writer;
	struct buffer pending; /* headers and small sections, gathered into fewer writes */
	uint64_t position;
};

static void output_fini(struct output *out)
{
	buffer_fini(&out->pending);
}

static void put(struct output *out, unsigned width, uint64_t value)
{
	uint8_t *room = buffer_extend(&out->pending, width);

	if (room)
		store_uint(room, width, out->image->big_endian, value);
	out->position += width;
}

static void pad_to(struct output *out, uint64_t position)
{
	while (out->position < position)
		put(out, 1, 0);
}

static bool flush(struct output *out, struct error *err)
{
	if (!buffer_check(&out->pending, err) ||
	    !writer_write(out->writer, buffer_bytes(&out->pending), err))
		return false;
	buffer_truncate(&out->pending, 0);
	return true;
}

static bool put_bytes(struct output *out, struct bytes bytes, struct error *err)
{
	enum {
		GATHER_MAX = 64 << 10
	};

	out->position += bytes.size;
	if (out->pending.size + bytes.size > GATHER_MAX)
		return flush(out, err) && writer_write(out->writer, bytes, err);
	buffer_append(&out->pending, bytes.data, bytes.size);
	return true;
}

static void put_file_header(struct output *out, uint64_t section_table)
{
	const struct elf_image *image = out->image;
	unsigned word = elf_word_size(image);

	for (size_t i = 0; i < EI_NIDENT; i++)
		put(out, 1, image->data[i]);
	put(out, 2, image->type);
	put(out, 2, image->machine);
	put(out, 4, EV_CURRENT);
	put(out, word, image->entry);
	put(out, word, image->segment_count ? image->segment_table : 0);
	put(out, word, image->section_count ? section_table : 0);
	put(out, 4, image->flags);
	put(out, 2, ELF_SIZEOF(image, Ehdr));
	put(out, 2, image->segment_count ? ELF_SIZEOF(image, Phdr) : 0);
	put(out, 2, MIN(image->segment_count, PN_XNUM));
	put(out, 2, ELF_SIZEOF(image, Shdr));
	put(out, 2, image->section_count < SHN_LORESERVE ? image->section_count : 0);
	put(out, 2, image->names_index < SHN_LORESERVE ? image->names_index : SHN_XINDEX);
}

static void put_segment(struct output *out, const struct planned_segment *planned)
{
	const struct elf_section *contents = &out->image->sections[planned->section];
	const struct elf_segment *segment = &planned->segment;
	unsigned word = elf_word_size(out->image);

	put(out, 4, segment->type);
	if (out->image->is64)
		put(out, 4, segment->flags);
	put(out, word, contents->offset);
	put(out, word, segment->address);
	put(out, word, segment->address);
	put(out, word, elf_section_bytes(contents).size);
	put(out, word, segment->memory_size);
	if (!out->image->is64)
		put(out, 4, segment->flags);
	put(out, word, segment->alignment);
}

static void put_section_header(struct output *out, const struct elf_section *section)
{
	unsigned word = elf_word_size(out->image);

	put(out, 4, section->name_offset);
	put(out, 4, section->type);
	put(out, word, section->flags);
	put(out, word, section->address);
	put(out, word, section->offset);
	put(out, word, section->size);
	put(out, 4, section->link);
	put(out, 4, section->info);
	put(out, word, section->alignment);
	put(out, word, section->entry_size);
}

/*
 * Gives new offsets, from `start`, to the sections that can move, and returns that of the section
 * headers. Unless `fixed_end` is 0, those before it cannot, nor any allocated one.
 */
static uint64_t pack_sections(struct elf_image *image, uint64_t fixed_end, uint64_t start)
{
	for (uint32_t i = 1; i < image->section_count; i++) {
		struct elf_section *section = &image->sections[i];

		if (section->type == SHT_NULL || section->offset < fixed_end ||
		    (fixed_end && section->flags & SHF_ALLOC))
			continue;
		if (elf_section_bytes(section).size)
			start = align_up(start, MIN(section->alignment, FILE_ALIGNMENT_MAX));
		section->offset = start;
		start += elf_section_bytes(section).size;
	}
	return align_up(start, elf_word_size(image));
}

static bool put_sections(struct output *out, uint64_t fixed_end, uint64_t section_table,
			 struct error *err)
{
	const struct elf_image *image = out->image;
	struct elf_section large_numbers = {
		.size = image->section_count < SHN_LORESERVE ? 0 : image->section_count,
		.link = image->names_index < SHN_LORESERVE ? 0 : image->names_index,
		.info = image->segment_count < PN_XNUM ? 0 : image->segment_count,
	};

	if (!image->is64 && section_table > UINT32_MAX)
		return fail(err, ERR_UNSUPPORTED, "the result is too large for a 32-bit ELF file");
	for (uint32_t i = 1; i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];

		if (section->offset < fixed_end || !elf_section_bytes(section).size)
			continue;
		pad_to(out, section->offset);
		if (!put_bytes(out, elf_section_bytes(section), err))
			return false;
	}
	pad_to(out, section_table);
	for (uint32_t i = 0; i < image->section_count; i++)
		put_section_header(out, i ? &image->sections[i] : &large_numbers);
	return flush(out, err);
}

bool elf_write(struct elf_image *image, const struct planned_segment *segments,
	       uint32_t segment_count, struct writer *out, struct error *err)
{
	SCOPED(output_fini) struct output output = { .image = image, .writer = out };

	image->segment_table = ELF_SIZEOF(image, Ehdr);
	image->segment_count = segment_count;

	uint64_t section_table = pack_sections(
		image, 0, image->segment_table + segment_count * ELF_SIZEOF(image, Phdr));
	put_file_header(&output, section_table);
	for (uint32_t i = 0; i < segment_count; i++)
		put_segment(&output, &segments[i]);
	return put_sections(&output, 0, section_table, err);
}

/* A section whose bytes are no longer the file's may have grown, so it must not keep its place. */
static void release_replaced_sections(struct elf_image *image)
{
	for (uint32_t i = 1; i < image->section_count; i++) {
		struct elf_section *section = &image->sections[i];

		if (section->data && section->data != image->data + section->offset) {
			section->offset = image->size;
			section->flags &= ~(uint64_t)SHF_ALLOC;
		}
	}
}

/* The end of what cannot move: headers, segments, allocated sections and all among them. */
static uint64_t end_of_loaded_part(const struct elf_image *image)
{
	uint64_t end = ELF_SIZEOF(image, Ehdr);

	if (image->segment_count)
		end = MAX(end,
			  image->segment_table + image->segment_count * ELF_SIZEOF(image, Phdr));
	for (uint32_t i = 0; i < image->segment_count; i++) {
		struct elf_segment segment = elf_segment_at(image, i);

		if (segment.file_size && range_fits(segment.offset, segment.file_size, image->size))
			end = MAX(end, segment.offset + segment.file_size);
	}
	for (uint32_t i = 1; i < image->section_count; i++)
		if (image->sections[i].flags & SHF_ALLOC && image->sections[i].data)
			end = MAX(end, image->sections[i].offset + image->sections[i].size);
	for (uint32_t i = 1; i < image->section_count; i++)
		if (image->sections[i].offset < end && image->sections[i].data)
			end = MAX(end, image->sections[i].offset + image->sections[i].size);
	return end;
}

bool elf_write_keeping_segments(struct elf_image *image, struct writer *out, struct error *err)
{
	SCOPED(output_fini) struct output output = { .image = image, .writer = out };

	release_replaced_sections(image);

	uint64_t fixed_end = end_of_loaded_part(image);
	uint64_t section_table = pack_sections(image, fixed_end, fixed_end);

	put_file_header(&output, section_table);
	return put_bytes(&output, BYTES(image->data + output.position, fixed_end - output.position),
			 err) &&
	       put_sections(&output, fixed_end, section_table, err);
}
