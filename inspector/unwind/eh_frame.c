#include "inspector/unwind/eh_frame.h"

#include "elf/writer.h"

struct eh_frame {
	struct spool relocated; /* for ET_REL */
	Elf *elf;
	Dwarf_CFI *cfi;
};

static void eh_frame_fini(void *attachment)
{
	struct eh_frame *eh_frame = attachment;

	dwarf_cfi_end(eh_frame->cfi);
	elf_end(eh_frame->elf);
	spool_fini(&eh_frame->relocated);
}

/* libdw takes only whole files, so this writes one that holds nothing else. */
static bool write_relocated(const struct elf_image *original, struct writer *out, struct error *err)
{
	const struct elf_section *section = elf_find_section(original, ".eh_frame");
	struct elf_section sections[] = { { .name = "" },
					  original->sections[original->names_index],
					  *section };
	struct elf_image image = *original;
	AUTO_BUFFER struct buffer contents = { 0 };

	if (!engine_relocate_copy(original, section, &contents, err))
		return false;
	sections[2].data = contents.data;
	image.sections = sections;
	image.section_count = COUNT_OF(sections);
	image.names_index = 1;
	return elf_write(&image, NULL, 0, out, err);
}

static bool eh_frame_init(void *attachment, struct debug_file *file, struct catalog *catalog,
			  struct error *err)
{
	struct eh_frame *eh_frame = attachment;
	struct bytes bytes = BYTES(file->image.data, file->image.size);

	eh_frame->relocated = spool_in(&file->workspace->scratch);
	if (file->image.type == ET_REL) {
		if (!write_relocated(&file->image, &eh_frame->relocated.writer, err) ||
		    !spool_seal(&eh_frame->relocated, err))
			return fail_within(err, "%s", file->identity.name);
		bytes = spool_bytes(&eh_frame->relocated);
	}
	/* libelf writes to the bytes only to inflate a section, which nothing here asks of it. */
	elf_version(EV_CURRENT);
	eh_frame->elf = elf_memory((char *)bytes.data, bytes.size);
	eh_frame->cfi = eh_frame->elf ? dwarf_getcfi_elf(eh_frame->elf) : NULL;
	return true;
}

bool eh_frame_of(struct debug_file *file, Dwarf_CFI **cfi, struct error *err)
{
	static const struct attachment_type type = { sizeof(struct eh_frame), eh_frame_init,
						     eh_frame_fini };
	struct eh_frame *eh_frame;

	if (!debug_file_attachment(file, &type, NULL, (void **)&eh_frame, err))
		return false;
	*cfi = eh_frame->cfi;
	return true;
}
