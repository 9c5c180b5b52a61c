/*
 * A slash in front of each relative DW_AT_comp_dir, without which libdebuginfod will not ask for a
 * unit's sources. The new string goes at the end of its string section, so nothing else moves; the
 * unit, and directory 0 of its line table, point there.
 *
 * The image must be inflated and relocated. DWARF that cannot be read is left as it is.
 */
#pragma once

#include "base/spool.h"
#include "elf/image.h"

enum string_section {
	STRINGS_OF_UNITS, /* .debug_str */
	STRINGS_OF_LINES, /* .debug_line_str */
	STRING_SECTION_COUNT,
};

/* Holds the longer string sections, and must outlive the use of the image. */
struct comp_dirs {
	struct spool strings[STRING_SECTION_COUNT];
};

struct comp_dirs comp_dirs_in(const struct scratch *scratch);
void comp_dirs_fini(struct comp_dirs *storage);

/* Whether comp_dirs_add_slash() would change anything. */
bool comp_dirs_need_slash(const struct elf_image *image);

/* Writes to the image's bytes. Doing it again changes nothing. */
MUST_CHECK bool comp_dirs_add_slash(struct comp_dirs *storage, struct elf_image *image,
				    struct error *err);

/*
 * In a linked image, makes each folder read as the compiler wrote it. Writes to its bytes, and
 * returns whether any of them are in .debug_info.
 */
bool comp_dirs_restore(const struct elf_image *image);
