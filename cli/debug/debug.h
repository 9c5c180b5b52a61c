/* relinfo debug: gathers the files of a dumped or live kernel, and becomes a debugger. */
#pragma once

#include "cli/command.h"

/* It returns only to fail. */
MUST_CHECK bool debug_run(const struct invocation *call, struct error *err);
