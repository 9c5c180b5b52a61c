#include "inspector/split/joined_sections.h"

#include "base/text.h"
#include "elf/writer.h"

static const char *const section_names[JOINED_COUNT] = {
	".debug_info", ".debug_types",       ".debug_abbrev",   ".debug_line",
	".debug_str",  ".debug_str_offsets", ".debug_rnglists",
};

/* The one that libdw takes, or SHN_UNDEF. */
static uint32_t find_original(const struct elf_image *image, enum joined_section which)
{
	for (uint32_t i = 1; i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];

		if (!(section->flags & SHF_GROUP) && elf_section_bytes(section).size &&
		    text_equal(section->name, section_names[which]))
			return i;
	}
	return SHN_UNDEF;
}

void joined_sections_init(struct joined_sections *sections, const struct elf_image *image)
{
	*sections = (struct joined_sections){ image };
	for (enum joined_section i = 0; i < JOINED_COUNT; i++) {
		uint32_t original = find_original(image, i);

		if (original)
			buffer_append(&sections->contents[i], image->sections[original].data,
				      image->sections[original].size);
	}
}

void joined_sections_fini(struct joined_sections *sections)
{
	for (enum joined_section i = 0; i < JOINED_COUNT; i++)
		buffer_fini(&sections->contents[i]);
}

bool joined_sections_check(const struct joined_sections *sections, uint64_t size_max,
			   struct error *err)
{
	for (enum joined_section i = 0; i < JOINED_COUNT; i++) {
		if (!buffer_check(&sections->contents[i], err))
			return false;
		if (sections->contents[i].size > size_max)
			return fail(err, ERR_LIMIT,
				    "%s would outgrow its offsets, or --max-section-size",
				    section_names[i]);
	}
	return true;
}

bool joined_sections_write(const struct joined_sections *sections, struct writer *out,
			   struct error *err)
{
	struct elf_image image = *sections->image;
	AUTO_FREE struct elf_section *all =
		calloc((size_t)image.section_count + JOINED_COUNT, sizeof *all);
	AUTO_BUFFER struct buffer names = { 0 };

	if (!all)
		return fail_no_memory(err);
	image.sections = memcpy(all, image.sections, image.section_count * sizeof *all);
	buffer_append(&names, all[image.names_index].data, all[image.names_index].size);
	for (enum joined_section i = 0; i < JOINED_COUNT; i++) {
		const struct buffer *contents = &sections->contents[i];
		uint32_t at = find_original(sections->image, i);

		if (!contents->size)
			continue;
		if (!at) {
			at = image.section_count++;
			all[at] = (struct elf_section){ section_names[i], .alignment = 1,
							.name_offset = (uint32_t)names.size,
							.type = SHT_PROGBITS };
			buffer_append(&names, section_names[i], strlen(section_names[i]) + 1);
		}
		all[at].data = contents->data;
		all[at].size = contents->size;
	}
	all[image.names_index].data = names.data;
	all[image.names_index].size = names.size;
	return buffer_check(&names, err) && elf_write(&image, NULL, 0, out, err);
}
