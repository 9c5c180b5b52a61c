#include "inspector/unwind/eh_frame.h"

#include "relocator/elf_writer.h"

struct eh_frame {
	struct spool relocated; /* for ET_REL */
	Elf *elf;
	Dwarf_CFI *cfi;
};

static void eh_frame_free(void *attachment)
{
	struct eh_frame *eh_frame = attachment;

	dwarf_cfi_end(eh_frame->cfi);
	elf_end(eh_frame->elf);
	spool_fini(&eh_frame->relocated);
	free(eh_frame);
}
DEFINE_AUTO_FREE(struct eh_frame, eh_frame_free)

/* Gives section `index` a copy of its bytes that may be written to. */
static bool copy_section(struct elf_image *image, size_t index, struct buffer *copy,
			 struct error *err)
{
	struct bytes bytes = elf_section_bytes(&image->sections[index]);

	buffer_append(copy, bytes.data, bytes.size);
	image->sections[index].data = copy->data;
	return buffer_check(copy, err);
}

/*
 * The engine relocates debug sections, so in `image`, whose headers are our own, the target poses
 * as one, and no other section has relocations.
 */
static bool relocate(struct elf_image *image, size_t target, struct error *err)
{
	struct elf_section *posing = &image->sections[target], real = *posing;
	AUTO_BUFFER struct buffer entries = { 0 };
	struct relocation_report report = { 0 };

	for (uint32_t i = 1; i < image->section_count; i++) {
		struct elf_section *section = &image->sections[i];

		if (!elf_section_is_relocations(section))
			continue;
		if (section->info != target || entries.size)
			section->size = 0;
		else if (!copy_section(image, i, &entries, err))
			return false;
	}
	posing->name = ".debug_eh_frame";
	posing->flags = 0;

	bool done = engine_run(image, RESOLVE_ALL, &report, err);
	*posing = real;
	return done || fail_within(err, "its .eh_frame");
}

/* libdw takes only whole files, so this writes one that holds nothing else. */
static bool write_relocated(const struct elf_image *original, struct writer *out, struct error *err)
{
	size_t target = (size_t)(elf_find_section(original, ".eh_frame") - original->sections);
	size_t headers_size = original->section_count * sizeof *original->sections;
	SCOPED(elf_image_fini) struct elf_image image = *original;
	AUTO_BUFFER struct buffer contents = { 0 };

	image.sections = malloc(headers_size);
	if (!image.sections)
		return fail_no_memory(err);
	memcpy(image.sections, original->sections, headers_size);
	if (!copy_section(&image, target, &contents, err) || !relocate(&image, target, err))
		return false;
	for (uint32_t i = 1; i < image.section_count; i++)
		if (i != target && i != image.names_index)
			image.sections[i] = (struct elf_section){ .name = "" };
	return elf_write(&image, NULL, 0, out, err);
}

static bool eh_frame_new(struct subject *subject, struct catalog *catalog, void **out,
			 struct error *err)
{
	AUTO(eh_frame_free) struct eh_frame *eh_frame = calloc(1, sizeof *eh_frame);
	struct bytes file = BYTES(subject->image.data, subject->image.size);

	if (!eh_frame)
		return fail_no_memory(err);
	eh_frame->relocated = spool_in(subject->workspace->scratch_dir);
	if (subject->image.type == ET_REL) {
		if (!write_relocated(&subject->image, &eh_frame->relocated.writer, err) ||
		    !spool_seal(&eh_frame->relocated, err))
			return fail_within(err, "%s", subject->identity.name);
		file = spool_bytes(&eh_frame->relocated);
	}
	/* libelf writes to the bytes only to inflate a section, which nothing here asks of it. */
	elf_version(EV_CURRENT);
	eh_frame->elf = elf_memory((char *)file.data, file.size);
	eh_frame->cfi = eh_frame->elf ? dwarf_getcfi_elf(eh_frame->elf) : NULL;
	*out = TAKE(eh_frame);
	return true;
}

bool eh_frame_of(struct subject *subject, Dwarf_CFI **cfi, struct error *err)
{
	static const struct attachment_type type = { eh_frame_new, eh_frame_free };
	struct eh_frame *eh_frame;

	if (!subject_attachment(subject, &type, NULL, (void **)&eh_frame, err))
		return false;
	*cfi = eh_frame->cfi;
	return true;
}
