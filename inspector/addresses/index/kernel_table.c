#include "inspector/addresses/index/kernel_table.h"

#include "elf/kernel_banner.h"
#include "inspector/addresses/index/address_index.h"
#include "inspector/addresses/kernel_image.h"

/*
 * The part is whether it is in the tree, its banner with a NUL, a table of these, and the blocks.
 * They hold the bytes of each section, and then a bit for each byte: whether it is patched.
 */
struct section_row {
	uint64_t section, start;
};

enum {
	/* Each takes a pass over all sections. The code of any others is read from the file. */
	SECTIONS_MAX = 64
};

/* A section whose patches cannot be told is left out. */
static bool append_section(const struct elf_image *image, const struct elf_section *section,
			   struct buffer *code)
{
	AUTO_FREE bool *is_fixed = malloc(section->size);

	code->failed |= !is_fixed;
	if (!is_fixed || !kernel_image_mark_patched(image, section, 0, section->size, is_fixed))
		return false;
	buffer_append(code, section->data, section->size);

	uint8_t *patched = buffer_extend(code, (section->size + 7) / 8);
	for (size_t i = 0; patched && i < section->size; i++)
		patched[i / 8] = (uint8_t)((i % 8 ? patched[i / 8] : 0) | !is_fixed[i] << i % 8);
	return true;
}

bool kernel_table_write(const struct debug_file *file, ZSTD_CCtx *zstd, struct buffer *out,
			struct error *err)
{
	const struct identity *identity = &file->identity;
	const struct elf_image *image = &file->image;
	AUTO_ARRAY ARRAY(struct section_row) sections = { 0 };
	AUTO_BUFFER struct buffer code = { 0 }, banner = { 0 };

	if (!identity->code_grade ||
	    (identity->kind != KIND_KERNEL && identity->kind != KIND_MODULE))
		return true;
	/* Only sections that overlap could outgrow the file. */
	for (uint32_t i = 1, tried = 0; i < image->section_count && code.size < 2 * image->size;
	     i++) {
		const struct elf_section *section = &image->sections[i];
		struct section_row row = { i, code.size };

		if (section->flags & SHF_EXECINSTR && section->data && section->size &&
		    tried++ < SECTIONS_MAX && append_section(image, section, &code))
			array_push(&sections, row);
	}

	const char *text = elf_kernel_banner(image, image);
	if (text) {
		buffer_append(&banner, text, strnlen(text, BANNER_MAX));
		buffer_append(&banner, "", 1);
	}
	buffer_append_uleb(out, kernel_image_in_tree(image));
	part_put(out, &banner);
	packed_table_write_array(&sections, out);
	packed_blocks_write(&code, zstd, out);
	return buffer_check(out, err);
}

static void table_fini(void *attachment)
{
	struct kernel_table *table = attachment;

	packed_blocks_fini(&table->code);
}

static bool table_init(void *attachment, struct debug_file *file, struct catalog *catalog,
		       struct error *err)
{
	struct kernel_table *table = attachment;
	struct address_index *index;

	if (!address_index_of(file, &index, err))
		return false;
	if (!index || !index->parts[PART_KERNEL].size)
		return fail(err, ERR_NOT_FOUND, "no code is indexed");

	struct cursor c = cursor_over("the address index", index->parts[PART_KERNEL], false);
	table->file = file;
	table->in_tree = cursor_uleb(&c) != 0;

	struct bytes banner = part_next(&c);
	table->banner = banner.size ? (const char *)banner.data : NULL;
	packed_table_open(&table->sections, &c, sizeof(struct section_row));
	if (!packed_blocks_open(&table->code, &c, index->zstd, err))
		return false;
	if (c.failed || (banner.size && banner.data[banner.size - 1]))
		return address_index_reject(file, err);
	return true;
}

struct kernel_table *kernel_table_of(struct debug_file *file)
{
	static const struct attachment_type type = { sizeof(struct kernel_table), table_init,
						     table_fini };
	struct error ignored;
	void *table;

	return debug_file_attachment(file, &type, NULL, &table, &ignored) ? table : NULL;
}

bool kernel_table_read(struct kernel_table *table, const struct elf_section *section,
		       uint64_t offset, size_t size, uint8_t *bytes, bool *is_fixed)
{
	uint64_t number = (uint64_t)(section - table->file->image.sections);
	uint32_t after = packed_table_count_up_to(&table->sections, number);
	struct error ignored;

	if (!after ||
	    PACKED_FIELD(&table->sections, after - 1, struct section_row, section) != number)
		return false;

	uint64_t start = PACKED_FIELD(&table->sections, after - 1, struct section_row, start);
	for (size_t i = 0; i < size; i++) {
		uint64_t at = offset + i;

		bytes[i] = 0;
		is_fixed[i] = false;
		if (at >= section->size)
			continue;

		const uint8_t *byte = packed_blocks_read(&table->code, start + at, 1);
		const uint8_t *patched =
			packed_blocks_read(&table->code, start + section->size + at / 8, 1);
		if (!byte || !patched)
			return address_index_reject(table->file, &ignored);
		bytes[i] = *byte;
		is_fixed[i] = !(*patched >> at % 8 & 1);
	}
	return true;
}
