/* How each debugger is told where a kernel's files are. */
#pragma once

#include "cli/debug/debug_target.h"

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
