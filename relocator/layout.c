#include "relocator/layout.h"

#include <inttypes.h>

#include "base/text.h"

void layout_fini(struct layout *layout)
{
	array_fini(&layout->sections);
}

bool layout_parse_section(struct layout *layout, const char *text, struct error *err)
{
	const char *colon = strrchr(text, ':');
	struct section_address added = { 0 };

	if (!colon || !text_parse_address(colon + 1, &added.address))
		return fail(err, ERR_BAD_REQUEST,
			    "section '%.200s': expected NAME:ADDRESS, such as .text:0x1000", text);

	size_t length = (size_t)(colon - text);
	text_copy(added.name, sizeof added.name, text, length);
	if (!length || length >= sizeof added.name)
		return fail(err, ERR_BAD_REQUEST, "'%.64s' cannot be a section's name", added.name);
	ARRAY_FOREACH(each, &layout->sections)
		if (text_equal(each->name, added.name))
			return fail(err, ERR_BAD_REQUEST, "section %s is given twice", added.name);
	return array_add(&layout->sections, err, added);
}

/* Checks that `section` can lie at `address`, and moves *end past it if it lies higher. */
static bool claim(const struct elf_image *image, const struct elf_section *section,
		  uint64_t address, uint64_t *end, struct error *err)
{
	if (!range_fits(address, section->size, image->is64 ? UINT64_MAX : UINT32_MAX))
		return fail(err, ERR_BAD_REQUEST,
			    "section %s does not fit at 0x%" PRIx64 " in a %u-bit address space",
			    section->name, address, 8 * elf_word_size(image));
	if (address + section->size > *end)
		*end = address + section->size;
	return true;
}

bool layout_place_next(const struct elf_image *image, const struct elf_section *section,
		       uint64_t *end, uint64_t *address, struct error *err)
{
	uint64_t next = align_up(*end, section->alignment);

	*address = next < *end ? UINT64_MAX : next;
	return claim(image, section, *address, end, err);
}

static struct elf_section *find_allocated(const struct elf_image *image, const char *name)
{
	for (uint32_t i = 1; i < image->section_count; i++)
		if (image->sections[i].flags & SHF_ALLOC &&
		    text_equal(image->sections[i].name, name))
			return &image->sections[i];
	return NULL;
}

bool layout_apply(const struct layout *layout, struct elf_image *image, struct error *err)
{
	AUTO_FREE bool *placed = calloc(image->section_count + 1, sizeof *placed);
	uint64_t end = layout->sections.count ? 0 : layout->base;

	if (!placed)
		return fail_no_memory(err);
	ARRAY_FOREACH(each, &layout->sections) {
		struct elf_section *section = find_allocated(image, each->name);

		/* /sys/module/NAME/sections also lists .symtab and .strtab. */
		if (!section && elf_find_section(image, each->name))
			continue;
		if (!section)
			return fail(err, ERR_BAD_REQUEST, "the file has no section %s", each->name);
		section->address = each->address;
		if (!claim(image, section, section->address, &end, err))
			return false;
		placed[section - image->sections] = true;
	}
	for (uint32_t i = 1; i < image->section_count; i++) {
		struct elf_section *section = &image->sections[i];

		if (!(section->flags & SHF_ALLOC))
			section->address = 0;
		else if (!placed[i] &&
			 !layout_place_next(image, section, &end, &section->address, err))
			return false;
	}
	return true;
}
