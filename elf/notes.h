/* The notes of an ELF file. */
#pragma once

#include "base/build_id.h"
#include "elf/image.h"

/* From its sections, or from its segments if it has none. Leaves `id` alone if there is no note. */
void elf_read_build_id(const struct elf_image *image, struct build_id *id);
