/*
 * Where Linux's loader puts a module's code: the executable sections in their order, each aligned,
 * and those named .init* in a block of their own. The loader sizes PLTs, which may shift a section.
 */
#pragma once

#include "base/range_map.h"
#include "elf/image.h"

struct module_text {
	const struct elf_image *image;
	uint64_t *starts;           /* of each section, in its block */
	struct range_map blocks[2]; /* from offsets to sections; the second is for .init* */
};

/* It is empty unless the image, which it borrows, is ET_REL. Call module_text_fini() in any case.
 */
MUST_CHECK bool module_text_init(struct module_text *text, const struct elf_image *image,
				 struct error *err);
void module_text_fini(struct module_text *text);

/* The file's address for `offset` in the block that stays loaded. False if no section is there. */
MUST_CHECK bool module_text_at(const struct module_text *text, uint64_t offset, uint64_t *address);

/* The same, for what lies `offset` bytes from the start of `section`, in that one's block. */
MUST_CHECK bool module_text_from(const struct module_text *text, const struct elf_section *section,
				 uint64_t offset, uint64_t *address);
