/*
 * Where Linux's loader puts a module's code: the executable sections in their order, each aligned,
 * and those named .init* in a block of their own. The loader sizes PLTs, which may shift a section.
 */
#pragma once

#include "elf/image.h"

/* The file's address for `offset` in the block that stays loaded. False if no section is there. */
MUST_CHECK bool module_text_at(const struct elf_image *image, uint64_t offset, uint64_t *address);

/* The same, for what lies `offset` bytes from the start of `section`, in that one's block. */
MUST_CHECK bool module_text_from(const struct elf_image *image, const struct elf_section *section,
				 uint64_t offset, uint64_t *address);
