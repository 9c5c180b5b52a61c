/* Where the allocated sections of a relocatable file lie in memory. */
#pragma once

#include "base/buffer.h"
#include "elf/image.h"

/* What a user asks for. A zeroed struct is the default layout from address 0. */
struct layout {
	uint64_t base;
	ARRAY(struct section_address) sections; /* if there are any, `base` is unused */
};

struct section_address {
	uint64_t address;
	char name[248];
};

void layout_fini(struct layout *layout);

/* Adds NAME:ADDRESS. It fails with ERR_BAD_REQUEST, for a section that is given twice as well. */
MUST_CHECK bool layout_parse_section(struct layout *layout, const char *text, struct error *err);

/*
 * Sets the address of each allocated section of `image`, and that of the others to 0.
 *
 * The default layout takes them in header order, each aligned, from the base; from 0 it is gdb's
 * own. With sections given, the rest follow the highest given one in the same way. A name that the
 * file lacks, or an address beyond its class, is ERR_BAD_REQUEST.
 */
MUST_CHECK bool layout_apply(const struct layout *layout, struct elf_image *image,
			     struct error *err);

/* One step of the default layout: places `section` after *end, and moves *end past it. */
MUST_CHECK bool layout_place_next(const struct elf_image *image, const struct elf_section *section,
				  uint64_t *end, uint64_t *address, struct error *err);
