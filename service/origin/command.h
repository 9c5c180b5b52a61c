/* The operator's own unpacking commands, from -Z EXT=CMD. */
#pragma once

#include "base/workspace.h"

/*
 * Runs `command` in a shell, with `path` as one further argument, and collects its output in an
 * unnamed file, whose descriptor the caller owns. The command is killed after `seconds`, or once
 * `stop_fd` is readable.
 */
MUST_CHECK bool command_unpack(const char *command, const char *path,
			       const struct workspace *workspace, double seconds, int stop_fd,
			       struct region *output, struct error *err);
