/* relinfo relocate: writes the server's views of local files, on all cores. */
#pragma once

#include "cli/command.h"

MUST_CHECK bool relocate_run(const struct invocation *call, struct error *err);
