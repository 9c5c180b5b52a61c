/* The relocator's front door: an ELF image in, one of its views out. See docs/views.md. */
#pragma once

#include "base/workspace.h"
#include "relocator/engine.h"
#include "relocator/layout.h"

/* Raise it whenever any view's bytes change: stored files and ETags depend on it. */
enum {
	RELOCATOR_VERSION = 2
};

enum view {
	VIEW_ORIGINAL,
	VIEW_PORTABLE,
	VIEW_LINKED,
};

const char *view_name(enum view view);
MUST_CHECK bool view_parse(const char *name, enum view *view);

/* Whether the portable view can differ from the original at all. */
bool view_portable_differs(const struct elf_image *image);

/*
 * Writes a view of `image` to `out`, or only fills `report` if `out` is NULL. `layout` is for the
 * linked view, and may be NULL. The output depends on these arguments alone.
 *
 * The work is done in place: afterwards the image and its bytes are good only for freeing.
 */
MUST_CHECK bool view_write(struct elf_image *image, enum view view, const struct layout *layout,
			   const struct workspace *workspace, struct writer *out,
			   struct relocation_report *report, struct error *err);
