/* The command that tells gdb, or the one inside crash, where a module's sections are. */
#pragma once

#include "cli/dump/loaded_modules.h"

/* An address that neither a kernel nor a process is given, and that poisons no pointer. */
#define NOWHERE (UINT64_C(1) << 54)

struct placed_module {
	const struct loaded_module *loaded;
	struct path file;
};

/*
 * Appends add-symbol-file with at most `most` sections, and no line end. Those that are not in
 * memory would lie at 0, and lend their symbols to every NULL; they go to *nowhere instead, which
 * moves on, unless that is NULL.
 */
void module_placement_append(const struct workspace *workspace, const struct placed_module *module,
			     size_t most, uint64_t *nowhere, struct buffer *script);
