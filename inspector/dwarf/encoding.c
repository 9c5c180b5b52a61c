#include "inspector/dwarf/encoding.h"

#include <sys/param.h>

#include "base/text.h"

bool debug_section_holds_strings(const struct elf_section *section)
{
	return strstr(section->name, "debug_line_str") ||
	       (strstr(section->name, "debug_str") && !strstr(section->name, "debug_str_offsets"));
}

struct cursor debug_section_cursor(const struct elf_image *image, const char *name)
{
	/* As libdw does, pass over the type units that an object keeps in groups. */
	for (uint32_t i = 1; i < image->section_count; i++)
		if (!(image->sections[i].flags & SHF_GROUP) && image->sections[i].data &&
		    text_equal(image->sections[i].name, name))
			return elf_section_cursor(image, &image->sections[i]);
	return cursor_over(name, NO_BYTES, image->big_endian);
}

struct debug_sections debug_sections_of(const struct elf_image *image)
{
	struct debug_sections sections = {
		.info = debug_section_cursor(image, ".debug_info"),
		.abbrev = debug_section_cursor(image, ".debug_abbrev"),
		.line = debug_section_cursor(image, ".debug_line"),
		.str = debug_section_cursor(image, ".debug_str"),
		.line_str = debug_section_cursor(image, ".debug_line_str"),
		.str_offsets = debug_section_cursor(image, ".debug_str_offsets"),
		.addr = debug_section_cursor(image, ".debug_addr"),
		.ranges = debug_section_cursor(image, ".debug_ranges"),
		.rnglists = debug_section_cursor(image, ".debug_rnglists"),
		.code_start = UINT64_MAX,
	};

	for (uint32_t i = 1; i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];

		if (section->flags & SHF_ALLOC && section->flags & SHF_EXECINSTR && section->size)
			sections.code_start = MIN(sections.code_start, section->address);
	}
	return sections;
}

const char *form_string(const struct debug_sections *sections, const struct cursor *from,
			uint64_t form, uint64_t value)
{
	struct bytes strings = form == DW_FORM_strp        ? sections->str.bytes
			       : form == DW_FORM_line_strp ? sections->line_str.bytes
			       : form == DW_FORM_string    ? from->bytes
							   : NO_BYTES;

	return value < strings.size ? (const char *)strings.data + value : NULL;
}
