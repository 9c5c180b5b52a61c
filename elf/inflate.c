#include "elf/inflate.h"

#include <inttypes.h>
#include <limits.h>

#include "base/decompress.h"
#include "base/text.h"

enum {
	CH_TYPE_ZSTD = 2, /* newer than Debian 12's elf.h */
	STORAGE_ALIGNMENT = 8,
};

#define GNU_PREFIX ".zdebug_"

static bool is_gnu_compressed(const struct elf_section *section)
{
	return text_starts_with(section->name, GNU_PREFIX) &&
	       bytes_start_with(elf_section_bytes(section), BYTES_LITERAL("ZLIB"));
}

bool section_is_compressed(const struct elf_section *section)
{
	return section->data && (section->flags & SHF_COMPRESSED || is_gnu_compressed(section));
}

static bool needs_inflating(const struct elf_image *image, const struct elf_section *section)
{
	return section_is_compressed(section) &&
	       (elf_section_is_debug(section) || elf_relocates_debug(image, section) ||
		(image->type == ET_REL &&
		 (section->type == SHT_SYMTAB || section->type == SHT_SYMTAB_SHNDX)));
}

bool image_needs_inflating(const struct elf_image *image)
{
	for (uint32_t i = 1; i < image->section_count; i++)
		if (needs_inflating(image, &image->sections[i]))
			return true;
	return false;
}

/* Leaves `c` at the compressed data, and gives `section` its inflated size and alignment. */
static bool read_header(const struct elf_image *image, struct elf_section *section,
			struct cursor *c, enum compression *compression, struct error *err)
{
	uint32_t type = ELFCOMPRESS_ZLIB;

	if (section->flags & SHF_COMPRESSED) {
		type = cursor_u32(c);
		cursor_align(c, elf_word_size(image));
		section->size = cursor_uint(c, elf_word_size(image));
		section->alignment = cursor_uint(c, elf_word_size(image));
		section->flags &= ~(uint64_t)SHF_COMPRESSED;
	} else {
		c->big_endian = true;
		cursor_u32(c); /* "ZLIB" */
		section->size = cursor_u64(c);
	}
	if (c->failed)
		return fail(err, ERR_BAD_INPUT, "truncated compression header at offset 0x%zx",
			    c->offset);
	if (type != ELFCOMPRESS_ZLIB && type != CH_TYPE_ZSTD)
		return fail(err, ERR_UNSUPPORTED, "unknown compression type %u", type);
	*compression = type == CH_TYPE_ZSTD ? COMPRESSION_ZSTD : COMPRESSION_ZLIB;
	return true;
}

bool section_inflated_size(const struct elf_image *image, const struct elf_section *section,
			   uint64_t *size)
{
	struct cursor c = elf_section_cursor(image, section);
	struct elf_section inflated = *section;
	enum compression compression;
	struct error ignored;
	bool read = read_header(image, &inflated, &c, &compression, &ignored);

	*size = inflated.size;
	return read;
}

static bool inflate_section(const struct elf_image *image, struct elf_section *section,
			    const struct limits *limits, struct spool *storage, struct error *err)
{
	static const uint8_t padding[STORAGE_ALIGNMENT];
	struct cursor c = elf_section_cursor(image, section);
	AUTO(reader_free) struct reader *inflated = NULL;
	enum compression compression;
	size_t start = storage->size;

	if (!read_header(image, section, &c, &compression, err))
		return false;
	if (section->size > limits->section_size)
		return fail(err, ERR_LIMIT, "inflates to %s, more than --max-section-size",
			    text_of_size(section->size).text);
	if (!range_fits(start, section->size, limits->member_size))
		return fail(err, ERR_LIMIT, "the sections inflate to more than --max-member-size");

	struct bytes_reader packed =
		bytes_reader_over(BYTES(c.bytes.data + c.offset, cursor_remaining(&c)));
	if (!decompressor_new(compression, &packed.reader, &inflated, err))
		return false;
	decompressor_expect(inflated, section->size);
	if (!spool_fill(storage, inflated, section->size, section->size + 1, err))
		return false;
	if (storage->size - start != section->size)
		return fail(err, ERR_BAD_INPUT,
			    "does not inflate to the %" PRIu64 " bytes that its header states",
			    section->size);
	return writer_write(&storage->writer, BYTES(padding, -storage->size % STORAGE_ALIGNMENT),
			    err);
}

/* Makes a longer copy of the name table, as a name may share its bytes with others. */
static void rename_gnu_sections(struct elf_image *image, const size_t *starts, struct buffer *names)
{
	for (uint32_t i = 1; i < image->section_count; i++) {
		struct elf_section *section = &image->sections[i];
		uint32_t file = elf_relocates_debug(image, section) ? section->info : i;
		const char *mark =
			starts[file] != SIZE_MAX ? strstr(section->name, GNU_PREFIX) : NULL;

		if (!mark || strnlen(section->name, NAME_MAX) == NAME_MAX)
			continue;
		if (!names->size)
			buffer_append(names, image->sections[image->names_index].data,
				      image->sections[image->names_index].size);
		section->name_offset = (uint32_t)names->size;
		buffer_append(names, section->name, (size_t)(mark - section->name));
		buffer_printf(names, ".debug_%s%c", mark + strlen(GNU_PREFIX), 0);
	}
}

bool image_inflate(struct elf_image *image, const struct limits *limits, struct spool *storage,
		   struct error *err)
{
	if (!image_needs_inflating(image))
		return true;

	/* Where each section is in `storage`, which has no address until it is sealed. */
	AUTO_FREE size_t *starts = calloc(image->section_count, sizeof *starts);
	AUTO_BUFFER struct buffer names = { 0 };

	if (!starts)
		return fail_no_memory(err);
	for (uint32_t i = 0; i < image->section_count; i++) {
		struct elf_section *section = &image->sections[i];

		starts[i] = needs_inflating(image, section) ? storage->size : SIZE_MAX;
		if (starts[i] != SIZE_MAX && !inflate_section(image, section, limits, storage, err))
			return fail_within(err, "%s", section->name);
	}

	struct elf_section *name_table = &image->sections[image->names_index];
	rename_gnu_sections(image, starts, &names);
	if (names.size) {
		starts[image->names_index] = storage->size;
		name_table->size = names.size;
	}
	if (!buffer_check(&names, err) ||
	    !writer_write(&storage->writer, buffer_bytes(&names), err) || !spool_seal(storage, err))
		return false;

	for (uint32_t i = 1; i < image->section_count; i++)
		if (starts[i] != SIZE_MAX)
			image->sections[i].data =
				image->sections[i].size ? storage->data + starts[i] : NULL;
	for (uint32_t i = 1; names.size && i < image->section_count; i++)
		image->sections[i].name = elf_string(name_table, image->sections[i].name_offset);
	return true;
}
