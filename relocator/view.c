#include "relocator/view.h"

#include "base/text.h"
#include "elf/arch.h"
#include "elf/inflate.h"
#include "elf/writer.h"
#include "relocator/link.h"
#include "relocator/pieces.h"

static const char *const view_names[] = { "original", "portable", "linked" };

const char *view_name(enum view view)
{
	return view_names[view];
}

bool view_parse(const char *name, enum view *view)
{
	for (size_t i = 0; i < COUNT_OF(view_names); i++)
		if (text_equal(name, view_names[i])) {
			*view = (enum view)i;
			return true;
		}
	return false;
}

bool view_portable_differs(const struct elf_image *image)
{
	if (image->type == ET_REL && !arch_find(image->machine)->machine)
		return false;
	for (uint32_t i = 1; i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];

		/* dwz marks its supplementary files ET_REL too, but gives them no symbols. */
		if (image->type == ET_REL ? section->type == SHT_SYMTAB
					  : section->size && elf_relocates_debug(image, section))
			return true;
	}
	return false;
}

/* With --emit-relocs a linker leaves behind the relocations that it has applied. */
static bool write_without_spent_relocations(struct elf_image *image, struct writer *out,
					    struct error *err)
{
	for (uint32_t i = 1; i < image->section_count; i++)
		if (elf_relocates_debug(image, &image->sections[i])) {
			image->sections[i].size = 0;
			image->sections[i].flags &= ~(uint64_t)SHF_COMPRESSED;
		}
	return elf_write_keeping_segments(image, out, err);
}

/* `layout` is NULL if nobody asked for one. */
static bool place_sections(struct elf_image *image, const struct layout *layout, struct error *err)
{
	static const struct layout default_layout;

	if (layout_apply(layout ? layout : &default_layout, image, err))
		return true;
	if (!layout && err->kind == ERR_BAD_REQUEST)
		err->kind = ERR_BAD_INPUT;
	return false;
}

static bool write_relocated(struct elf_image *image, enum view view, const struct layout *layout,
			    const struct workspace *workspace, struct writer *out,
			    struct relocation_report *report, struct error *err)
{
	SCOPED(spool_fini) struct spool inflated = spool_in(&workspace->scratch);
	SCOPED(spool_fini) struct spool joined = spool_in(&workspace->scratch);
	SCOPED(pieces_fini) struct pieces pieces = { 0 };
	bool linked = view == VIEW_LINKED;

	if (!elf_check_no_overlap(image, err) ||
	    !image_inflate(image, &workspace->limits, &inflated, err) ||
	    !place_sections(image, linked ? layout : NULL, err) ||
	    !pieces_place(&pieces, image, err) ||
	    !engine_run(image, linked ? RESOLVE_ALL : RESOLVE_PORTABLE, report, err))
		return false;
	if (!out)
		return true;
	if (linked)
		return pieces_join(&pieces, image, &joined, err) && link_and_write(image, out, err);
	/* Then the engine applied nothing, and only counted. */
	if (!view_portable_differs(image))
		return writer_write(out, BYTES(image->data, image->size), err);

	/* gdb, and libdwfl before 0.195, take any other address for a finished layout. */
	for (uint32_t i = 1; i < image->section_count; i++)
		image->sections[i].address = 0;
	return elf_write(image, NULL, 0, out, err);
}

bool view_write(struct elf_image *image, enum view view, const struct layout *layout,
		const struct workspace *workspace, struct writer *out,
		struct relocation_report *report, struct error *err)
{
	*report = (struct relocation_report){ 0 };
	if (view != VIEW_ORIGINAL && image->type == ET_REL)
		return write_relocated(image, view, layout, workspace, out, report, err);
	if (!out)
		return true;
	if (view != VIEW_ORIGINAL && view_portable_differs(image))
		return elf_check_no_overlap(image, err) &&
		       write_without_spent_relocations(image, out, err);
	return writer_write(out, BYTES(image->data, image->size), err);
}
