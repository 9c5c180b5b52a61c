#include "relocator/view.h"

#include "base/text.h"
#include "elf/arch.h"
#include "elf/crel.h"
#include "elf/inflate.h"
#include "elf/linux.h"
#include "elf/writer.h"
#include "relocator/comp_dir.h"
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

/* With --emit-relocs a linker leaves behind the relocations that it has applied. */
static bool has_spent_relocations(const struct elf_image *image)
{
	for (uint32_t i = 1; i < image->section_count; i++)
		if (image->sections[i].size && elf_relocates_debug(image, &image->sections[i]))
			return true;
	return false;
}

static void drop_spent_relocations(struct elf_image *image)
{
	for (uint32_t i = 1; i < image->section_count; i++) {
		struct elf_section *section = &image->sections[i];

		if (!elf_relocates_debug(image, section))
			continue;
		section->size = 0;
		section->flags &= ~(uint64_t)SHF_COMPRESSED;
		if (section->type == ELF_SHT_CREL) {
			section->type = SHT_RELA;
			section->entry_size = ELF_SIZEOF(image, Rela);
		}
	}
}

bool view_portable_differs(const struct elf_image *image)
{
	if (image->type != ET_REL)
		return has_spent_relocations(image) ||
		       (elf_is_kernel(image) &&
			(image_needs_inflating(image) || comp_dirs_need_slash(image)));
	if (!arch_find(image->machine)->machine)
		return false;
	/* dwz marks its supplementary files ET_REL too, but gives them no symbols. */
	for (uint32_t i = 1; i < image->section_count; i++)
		if (image->sections[i].type == SHT_SYMTAB)
			return true;
	return false;
}

/*
 * Writes a kernel with absolute folders, if it has others. It works on a copy of the section
 * headers, so that a kernel that needs no change can keep its compression.
 */
static bool write_with_slashes(const struct elf_image *image, const struct workspace *workspace,
			       struct writer *out, bool *written, struct error *err)
{
	SCOPED(spool_fini) struct spool inflated = spool_in(&workspace->scratch);
	SCOPED(comp_dirs_fini) struct comp_dirs comp_dirs = comp_dirs_in(&workspace->scratch);
	SCOPED(elf_image_fini) struct elf_image copy = *image;

	copy.sections = calloc(image->section_count, sizeof *copy.sections);
	if (!copy.sections)
		return fail_no_memory(err);
	memcpy(copy.sections, image->sections, image->section_count * sizeof *copy.sections);
	/* A damaged kernel is still served, as it is. */
	if (!elf_check_no_overlap(&copy, err) ||
	    !image_inflate(&copy, &workspace->limits, &inflated, err))
		return err->kind == ERR_BAD_INPUT || err->kind == ERR_UNSUPPORTED;
	*written = comp_dirs_need_slash(&copy);
	return !*written || (comp_dirs_add_slash(&comp_dirs, &copy, err) &&
			     elf_write_keeping_segments(&copy, out, err));
}

/* Both views of a linker's output. */
static bool write_finished(struct elf_image *image, const struct workspace *workspace,
			   struct writer *out, struct error *err)
{
	bool had_relocations = has_spent_relocations(image), written = false;

	if (had_relocations && !elf_check_no_overlap(image, err))
		return false;
	drop_spent_relocations(image);
	if (elf_is_kernel(image) && !write_with_slashes(image, workspace, out, &written, err))
		return false;
	if (written)
		return true;
	return had_relocations ? elf_write_keeping_segments(image, out, err)
			       : writer_write(out, BYTES(image->data, image->size), err);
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
	SCOPED(spool_fini) struct spool expanded = spool_in(&workspace->scratch);
	SCOPED(spool_fini) struct spool joined = spool_in(&workspace->scratch);
	SCOPED(pieces_fini) struct pieces pieces = { 0 };
	SCOPED(comp_dirs_fini) struct comp_dirs comp_dirs = comp_dirs_in(&workspace->scratch);
	bool linked = view == VIEW_LINKED;

	if (!elf_check_no_overlap(image, err) ||
	    !image_inflate(image, &workspace->limits, &inflated, err) ||
	    !crel_expand(image, &workspace->limits, &expanded, err) ||
	    !place_sections(image, linked ? layout : NULL, err) ||
	    !pieces_place(&pieces, image, err) ||
	    !engine_run(image, linked ? RESOLVE_ALL : RESOLVE_PORTABLE, report, err))
		return false;
	if (!out)
		return true;
	/* Then the engine applied nothing, and only counted. */
	if (!linked && !view_portable_differs(image))
		return writer_write(out, BYTES(image->data, image->size), err);
	if (linked && !pieces_join(&pieces, image, &joined, err))
		return false;
	/* Behind an unknown relocation, an offset in the DWARF may not be what it seems. */
	if ((elf_is_module(image) || elf_is_kernel(image)) && !report->counts.unsupported &&
	    !comp_dirs_add_slash(&comp_dirs, image, err))
		return false;
	if (linked)
		return link_and_write(image, out, err);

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
	if (view != VIEW_ORIGINAL)
		return write_finished(image, workspace, out, err);
	return writer_write(out, BYTES(image->data, image->size), err);
}
