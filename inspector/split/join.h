/*
 * Makes a file with split DWARF into one without.
 *
 * libdw 0.188 links a split unit to its skeleton only if it has opened the .dwo itself, by a path
 * from the file, and it knows nothing of packages. So each split unit is copied to the end of the
 * file's own DWARF as an ordinary unit, which libdw and our own readers take like any other.
 */
#pragma once

#include "base/workspace.h"
#include "inspector/catalog.h"
#include "inspector/dwarf/skeletons.h"

struct split_join {
	const struct identity *identity;
	const struct elf_image *image; /* that `dwarf` reads */
	Dwarf *dwarf;
	struct skeletons *skeletons;
	struct catalog *catalog;
	const struct workspace *workspace;
};

/*
 * Notes in each skeleton that it is joined, or else why not. If any is, writes the new ELF file to
 * `out`. Fails only for a cause that may pass.
 */
MUST_CHECK bool split_join_run(const struct split_join *join, struct writer *out,
			       struct error *err);
