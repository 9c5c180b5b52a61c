/* How each debugger is told where a kernel's files are. */
#pragma once

#include "cli/dump/dump.h"
#include "cli/dump/loaded_modules.h"

struct placed_module {
	const struct loaded_module *loaded;
	struct path file;
};

/* What a tool is started on. Its paths need no quoting; see tool_files.h. */
struct debug_target {
	const struct workspace *workspace;
	struct kernel_data *data;
	struct dump *dump;  /* NULL for a live guest */
	const char *remote; /* that guest's HOST:PORT */
	struct path dump_path, vmlinux;
	ARRAY(struct placed_module) modules;
	char *const *arguments; /* the user's, for the tool; NULL ends them */
};

struct tool {
	const char *name;
	const char *programs; /* the first of these that is installed is run */
	const char *package;
	/* Becomes `program`, so it returns only to fail. */
	bool (*start)(const char *program, struct debug_target *target, struct error *err);
};

/* Fails unless the tool is known and installed. */
MUST_CHECK bool tool_find(const char *name, const struct tool **tool, struct path *program,
			  struct error *err);
