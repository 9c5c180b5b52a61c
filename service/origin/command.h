/* Other programs: the operator's own unpacking commands, from -Z EXT=CMD, and gpgv. */
#pragma once

#include "base/workspace.h"

struct command {
	const char *const *arguments; /* end with NULL; the first is looked for in PATH */
	const int *files;             /* descriptors that it inherits; -1 ends them */
	uint64_t output_limit;        /* more is ERR_TOO_LARGE */
	/* It is killed after so long, or once this is readable. */
	double seconds;
	int stop_fd;
};

/* Collects its output in an unnamed file, which the caller owns. `status` is as from wait(). */
MUST_CHECK bool command_run(const struct command *command, const struct scratch *scratch,
			    struct region *output, int *status, struct error *err);

/* Runs `command` in a shell, with `path` as one further argument. It must succeed. */
MUST_CHECK bool command_unpack(const char *command, const char *path,
			       const struct workspace *workspace, double seconds, int stop_fd,
			       struct region *output, struct error *err);
