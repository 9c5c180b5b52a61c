#include "inspector/addresses/module_text.h"

#include "base/text.h"

static bool is_init(const struct elf_section *section)
{
	return section && text_starts_with(section->name, ".init");
}

bool module_text_from(const struct elf_image *image, const struct elf_section *section,
		      uint64_t offset, uint64_t *address)
{
	const uint64_t code = SHF_ALLOC | SHF_EXECINSTR;
	uint64_t end = 0;

	for (uint32_t i = 1; i < image->section_count; i++) {
		const struct elf_section *next = &image->sections[i];

		if ((next->flags & code) != code || is_init(next) != is_init(section))
			continue;

		uint64_t start = align_up(end, next->alignment);
		end = start + next->size;
		if (next == section)
			offset += start;
		if ((!section || next >= section) && offset - start < next->size) {
			*address = next->address + offset - start;
			return true;
		}
	}
	return false;
}

bool module_text_at(const struct elf_image *image, uint64_t offset, uint64_t *address)
{
	return module_text_from(image, NULL, offset, address);
}
