/*
 * What the bytes of a vmlinux or a module say of its build. Address indexes keep these answers, so
 * a change to them needs a new ADDRESS_INDEX_FORMAT.
 */
#pragma once

#include "elf/image.h"

enum {
	BANNER_MAX = 1024 /* bytes; the rest of a longer one is not looked at */
};

/*
 * For `size` bytes from `offset` in the section, which may be negative: whether each is in the
 * section, and no relocation or table of patches applies to it. False if that cannot be told.
 */
MUST_CHECK bool kernel_image_mark_patched(const struct elf_image *image,
					  const struct elf_section *section, uint64_t offset,
					  size_t size, bool *is_fixed);

/* Whether a module says that it was built with its kernel. */
bool kernel_image_in_tree(const struct elf_image *image);
