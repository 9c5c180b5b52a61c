/*
 * DWARF lets any number of units share one table, and any number of DIEs one string. Readers, libdw
 * among them, go through it again for each, so a small file could cost the square of its size. This
 * bounds that once for all of them, before the first DIE is read. No compiler's output comes near.
 */
#pragma once

#include "base/workspace.h"
#include "elf/image.h"

enum {
	DWARF_STRING_MAX = 64 << 10
};

/*
 * Cuts each longer string of the string sections, in the image's bytes, and ends it in "...".
 * ERR_BAD_INPUT if the units' abbreviations and line tables, counted for each unit that uses them,
 * are hundreds of times the file's DWARF; or for a longer string that cannot be cut. Damage is left
 * for the readers to report.
 */
MUST_CHECK bool sharing_bound(const struct elf_image *image, struct error *err);

/* What the tables of units that take `units_size` bytes may add up to. */
static inline uint64_t sharing_budget(uint64_t units_size, uint64_t tables_size)
{
	return 16 * MIB + 256 * units_size + 4 * tables_size;
}
