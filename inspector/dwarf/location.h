/* Where a function's code or a variable's static storage is, if the linker kept it. */
#pragma once

#include "inspector/dwarf/die.h"
#include "inspector/dwarf/key_map.h"
#include "relocator/elf_image.h"

struct location {
	uint64_t address;
	uint64_t size;   /* of a function's code */
	bool per_thread; /* and so without an address */
};

/* Set `image`, whose sections have the addresses that its DWARF uses, and zero the rest. */
struct locator {
	const struct elf_image *image;
	size_t ranges_read;
	bool knows_symbols, has_symbols;
	struct key_map kept; /* hashes of the names of symbols that are where discarded code is */
};

void locator_fini(struct locator *locator);

/* Takes any DIE, and sets *found to whether it has a location. */
MUST_CHECK bool locator_find(struct locator *locator, Dwarf_Die *die, struct location *location,
			     bool *found, struct error *err);

/* The loaded section that holds an address, or NULL. */
const struct elf_section *location_section(const struct elf_image *image, uint64_t address);
