#include "relocator/layout.h"

#include <inttypes.h>

#include "base/text.h"

void layout_fini(struct layout *layout)
{
	buffer_fini(&layout->sections);
}

bool layout_add_section(struct layout *layout, const char *name, uint64_t address,
			struct error *err)
{
	const struct section_address *given =
		BUFFER_ITEMS(&layout->sections, struct section_address);
	struct section_address added = { .address = address };

	if (!*name || strlen(name) >= sizeof added.name)
		return fail(err, ERR_BAD_REQUEST, "'%.64s' cannot be a section's name", name);
	for (size_t i = 0; i < BUFFER_COUNT(&layout->sections, struct section_address); i++)
		if (text_equal(given[i].name, name))
			return fail(err, ERR_BAD_REQUEST, "section %s is given twice", name);
	text_copy(added.name, sizeof added.name, name, SIZE_MAX);
	buffer_append(&layout->sections, &added, sizeof added);
	return buffer_check(&layout->sections, err);
}

bool layout_parse_section(struct layout *layout, const char *text, struct error *err)
{
	const char *colon = strrchr(text, ':');
	uint64_t address;

	if (!colon || !text_parse_address(colon + 1, &address))
		return fail(err, ERR_BAD_REQUEST,
			    "section '%.200s': expected NAME:ADDRESS, such as .text:0x1000", text);

	AUTO_FREE char *name = strndup(text, (size_t)(colon - text));
	return name ? layout_add_section(layout, name, address, err) : fail_no_memory(err);
}

/* Puts `section` at `address`, and moves *end past it if it lies higher. */
static bool place(const struct elf_image *image, struct elf_section *section, uint64_t address,
		  uint64_t *end, struct error *err)
{
	if (!range_fits(address, section->size, image->is64 ? UINT64_MAX : UINT32_MAX))
		return fail(err, ERR_BAD_REQUEST,
			    "section %s does not fit at 0x%" PRIx64 " in a %u-bit address space",
			    section->name, address, 8 * elf_word_size(image));
	section->address = address;
	if (address + section->size > *end)
		*end = address + section->size;
	return true;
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
	const struct section_address *given =
		BUFFER_ITEMS(&layout->sections, struct section_address);
	size_t given_count = BUFFER_COUNT(&layout->sections, struct section_address);
	AUTO_FREE bool *placed = calloc(image->section_count + 1, sizeof *placed);
	uint64_t end = given_count ? 0 : layout->base;

	if (!placed)
		return fail_no_memory(err);
	for (size_t i = 0; i < given_count; i++) {
		struct elf_section *section = find_allocated(image, given[i].name);

		/* /sys/module/NAME/sections also lists .symtab and .strtab. */
		if (!section && elf_find_section(image, given[i].name))
			continue;
		if (!section)
			return fail(err, ERR_BAD_REQUEST, "the file has no section %s",
				    given[i].name);
		if (!place(image, section, given[i].address, &end, err))
			return false;
		placed[section - image->sections] = true;
	}
	for (uint32_t i = 1; i < image->section_count; i++) {
		struct elf_section *section = &image->sections[i];
		uint64_t next = align_up(end, section->alignment);

		if (!(section->flags & SHF_ALLOC))
			section->address = 0;
		else if (!placed[i] &&
			 !place(image, section, next < end ? UINT64_MAX : next, &end, err))
			return false;
	}
	return true;
}
