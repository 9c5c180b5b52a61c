/* Linux's own files, told by the sections that even a split debug file keeps. */
#pragma once

#include "elf/image.h"

/* For an ET_REL file. */
static inline bool elf_is_module(const struct elf_image *image)
{
	return elf_find_section(image, ".modinfo") ||
	       elf_find_section(image, ".gnu.linkonce.this_module");
}

static inline bool elf_is_kernel(const struct elf_image *image)
{
	return elf_find_section(image, ".init.text") &&
	       (elf_find_section(image, "__param") || elf_find_section(image, ".init.data"));
}
