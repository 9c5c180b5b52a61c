#include "inspector/addresses/module_text.h"

#include "base/text.h"

static bool is_code(const struct elf_section *section)
{
	return section->flags & SHF_ALLOC && section->flags & SHF_EXECINSTR;
}

static bool is_init(const struct elf_section *section)
{
	return text_starts_with(section->name, ".init");
}

bool module_text_init(struct module_text *text, const struct elf_image *image, struct error *err)
{
	uint64_t ends[2] = { 0 };

	*text = (struct module_text){ image };
	if (image->type != ET_REL)
		return true;
	if (!(text->starts = calloc(image->section_count + 1, sizeof *text->starts)))
		return fail_no_memory(err);
	for (uint32_t i = 1; i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];
		bool block = is_init(section);

		if (!is_code(section))
			continue;
		text->starts[i] = align_up(ends[block], section->alignment);
		ends[block] = text->starts[i] + section->size;
		range_map_add(&text->blocks[block], text->starts[i], ends[block], i);
	}
	return range_map_seal(&text->blocks[0], err) && range_map_seal(&text->blocks[1], err);
}

void module_text_fini(struct module_text *text)
{
	free(text->starts);
	range_map_fini(&text->blocks[0]);
	range_map_fini(&text->blocks[1]);
}

static bool find_in_block(const struct module_text *text, bool block, uint64_t offset,
			  uint64_t *address)
{
	size_t found;

	if (!range_map_find(&text->blocks[block], offset, &found))
		return false;
	*address = text->image->sections[found].address + offset - text->starts[found];
	return true;
}

bool module_text_at(const struct module_text *text, uint64_t offset, uint64_t *address)
{
	return find_in_block(text, false, offset, address);
}

bool module_text_from(const struct module_text *text, const struct elf_section *section,
		      uint64_t offset, uint64_t *address)
{
	return text->starts && is_code(section) &&
	       !__builtin_add_overflow(text->starts[section - text->image->sections], offset,
				       &offset) &&
	       find_in_block(text, is_init(section), offset, address);
}
