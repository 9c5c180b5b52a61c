/* What a debugger is started on. */
#pragma once

#include "cli/debug/module_placement.h"
#include "cli/dump/dump.h"

/* Its paths need no quoting; see tool_files.h. */
struct debug_target {
	const struct workspace *workspace;
	struct kernel_data *data;
	struct dump *dump;  /* NULL for a live guest */
	const char *remote; /* that guest's HOST:PORT */
	struct path dump_path, vmlinux;
	ARRAY(struct placed_module) modules;
	char *const *arguments; /* the user's, for the tool; NULL ends them */
};
