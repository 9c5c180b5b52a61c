/* Where a function's code or a variable's static storage is, if the linker kept it. */
#pragma once

#include "base/key_map.h"
#include "base/range_map.h"
#include "inspector/debug_file.h"
#include "inspector/dwarf/unit_header.h"

struct definition_place {
	uint64_t address;
	uint64_t size;   /* of a function's code */
	bool per_thread; /* and so without an address */
};

/* Set `file`, and zero the rest. It must not be moved. */
struct locator {
	const struct debug_file *file;
	struct debug_sections sections;
	Dwarf_CU *cu; /* of the last function; NULL before the first */
	struct unit_header unit;
	struct mapped_range_array ranges;
	size_t ranges_left; /* functions can share a list, so the work is not bounded otherwise */
	bool knows_symbols, has_symbols, knows_loaded;
	struct range_map loaded; /* see location_map_sections() */
	struct key_map kept; /* hashes of the names of symbols that are where discarded code is */
};

void locator_fini(struct locator *locator);

/* Takes any DIE, and sets *found to whether it has a location. */
MUST_CHECK bool locator_find(struct locator *locator, Dwarf_Die *die,
			     struct definition_place *location, bool *found, struct error *err);

/* Fills an empty map, for location_section(). */
MUST_CHECK bool location_map_sections(const struct elf_image *image, struct range_map *map,
				      struct error *err);

/* The loaded section that holds an address, or NULL. */
const struct elf_section *location_section(const struct elf_image *image,
					   const struct range_map *map, uint64_t address);

/* False unless `step`, of the expression `location`, pushes an address. */
bool location_step_address(Dwarf_Attribute *location, Dwarf_Op *step, uint64_t *address);
