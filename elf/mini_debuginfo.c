#include "elf/mini_debuginfo.h"

#include <sys/param.h>

#include "base/decompress.h"
#include "base/text.h"

/* Several times the symbols of a browser. */
#define UNPACKED_MAX (256 * MIB)

const struct elf_section *mini_debuginfo_section(const struct elf_image *image)
{
	const struct elf_section *section = elf_find_section(image, ".gnu_debugdata");

	return section && section->data ? section : NULL;
}

static bool unpack(struct bytes bytes, const struct limits *limits, struct spool *storage,
		   struct error *err)
{
	struct bytes_reader packed = bytes_reader_over(bytes);
	AUTO(reader_free) struct reader *unpacked = NULL;
	uint64_t limit = MIN(limits->section_size, UNPACKED_MAX);

	if (!decompressor_new(COMPRESSION_XZ, &packed.reader, &unpacked, err) ||
	    !spool_fill(storage, unpacked, 0, limit + 1, err))
		return false;
	if (storage->size > limit)
		return fail(err, ERR_LIMIT, "it unpacks to more than %s",
			    limit < UNPACKED_MAX ? "--max-section-size" : text_of_size(limit).text);
	return spool_seal(storage, err);
}

/* A relocatable file's symbols are offsets in sections, which only `image` has been given places.
 */
static void place_sections(const struct elf_image *image, struct elf_image *mini)
{
	for (uint32_t i = 1; i < mini->section_count; i++) {
		struct elf_section *section = &mini->sections[i];

		if (i < image->section_count && section->size == image->sections[i].size &&
		    text_equal(section->name, image->sections[i].name))
			section->address = image->sections[i].address;
		else
			section->flags &= ~(uint64_t)SHF_ALLOC;
	}
}

bool mini_debuginfo_open(const struct elf_image *image, const struct limits *limits,
			 struct spool *storage, struct elf_image *mini, struct error *err)
{
	if (!unpack(elf_section_bytes(mini_debuginfo_section(image)), limits, storage, err) ||
	    !elf_image_init(mini, storage->data, storage->size, err))
		return false;
	if (mini->machine != image->machine || mini->is64 != image->is64 ||
	    mini->type != image->type)
		return fail(err, ERR_BAD_INPUT, "it is for another CPU or kind of file");
	if (image->type == ET_REL)
		place_sections(image, mini);

	/* It keeps no contents, but the symbols of 64-bit PowerPC ELFv1 lead through these. */
	struct elf_section *lacking = elf_find_section(mini, ".opd");
	const struct elf_section *descriptors = elf_find_section(image, ".opd");
	if (lacking && descriptors && lacking->size == descriptors->size)
		lacking->data = descriptors->data;
	return true;
}
