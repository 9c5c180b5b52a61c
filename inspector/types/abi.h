/* What DWARF leaves unsaid about how a CPU lays out data. */
#pragma once

#include "relocator/elf_image.h"

struct data_abi {
	uint16_t machine;
	uint16_t cache_line_size; /* Linux's usual L1_CACHE_BYTES */
	uint8_t scalar_alignment; /* the most that an integer or a float needs */
	uint8_t vector_alignment;
	bool short_enums; /* compilers make an enum as small as its values allow */
};

/* Never NULL. */
const struct data_abi *data_abi_of(const struct elf_image *image);
