#include "inspector/oops/kernel_contents.h"

#include "elf/kernel_banner.h"
#include "inspector/addresses/index/kernel_table.h"
#include "inspector/addresses/kernel_image.h"

/* The image of the file itself, even if `file` is its index; or NULL. */
static const struct elf_image *real_image(struct debug_file *file, struct catalog *catalog)
{
	struct error ignored;

	if (debug_file_is_index(file) &&
	    !catalog->open(catalog, &file->identity.build_id, ROLE_DEBUGINFO, &file, &ignored))
		return NULL;
	return &file->image;
}

/* The image that has the bytes of the sections, or NULL. */
static const struct elf_image *contents_of(struct debug_file *file, struct catalog *catalog)
{
	struct error ignored;

	if (file->identity.code_grade)
		return real_image(file, catalog);
	return catalog->open(catalog, &file->identity.build_id, ROLE_EXECUTABLE, &file, &ignored)
		       ? &file->image
		       : NULL;
}

/* The section of `contents` that holds the bytes of the file's `section`, or NULL. */
static const struct elf_section *section_in(const struct elf_image *contents,
					    const struct debug_file *file,
					    const struct elf_section *section)
{
	size_t number = (size_t)(section - file->image.sections);
	const struct elf_section *found =
		file->identity.code_grade && number < contents->section_count
			? &contents->sections[number]
			: elf_find_section(contents, section->name);

	return found && found->data && found->size == section->size ? found : NULL;
}

bool kernel_contents_code(const struct resolver *resolver, const struct elf_section *section,
			  struct code_window *window)
{
	struct kernel_table *table = kernel_table_of(resolver->file);
	uint64_t offset = window->address - section->address;

	if (table && kernel_table_read(table, section, offset, window->size, window->bytes,
				       window->is_fixed))
		return true;

	const struct elf_image *image = contents_of(resolver->file, resolver->catalog);
	if (!image || !(section = section_in(image, resolver->file, section)))
		return false;
	for (size_t i = 0; i < window->size; i++)
		window->bytes[i] = offset + i < section->size ? section->data[offset + i] : 0;
	return kernel_image_mark_patched(image, section, offset, window->size, window->is_fixed);
}

static bool copy_banner(void *attachment, struct debug_file *file, struct catalog *catalog,
			struct error *err)
{
	const struct elf_image *contents = contents_of(file, catalog);
	const struct elf_image *image = contents ? real_image(file, catalog) : NULL;
	const char *banner = image ? elf_kernel_banner(image, contents) : NULL;

	if (!banner)
		return fail(err, ERR_NOT_FOUND, "no banner");
	memcpy(attachment, banner, strnlen(banner, BANNER_MAX));
	return true;
}

const char *kernel_contents_banner(const struct resolver *resolver)
{
	static const struct attachment_type type = { BANNER_MAX + 1, copy_banner };
	const struct kernel_table *table = kernel_table_of(resolver->file);
	struct error ignored;
	void *banner;

	if (table)
		return table->banner;
	return debug_file_attachment(resolver->file, &type, resolver->catalog, &banner, &ignored)
		       ? banner
		       : NULL;
}

bool kernel_contents_in_tree(const struct resolver *resolver)
{
	const struct kernel_table *table = kernel_table_of(resolver->file);
	const struct elf_image *image =
		table ? NULL : contents_of(resolver->file, resolver->catalog);

	return table ? table->in_tree : image && kernel_image_in_tree(image);
}
