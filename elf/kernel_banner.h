/* The "Linux version ..." line that a kernel prints first. */
#pragma once

#include "elf/image.h"

/*
 * Finds linux_banner among the symbols of `image`, and its text in `contents`: the same image, or
 * the one that it was split from. NULL if there is none.
 */
const char *elf_kernel_banner(const struct elf_image *image, const struct elf_image *contents);
