/* `relinfo history`: how a type, function or variable changed from kernel to kernel. */
#pragma once

#include "cli/command.h"

MUST_CHECK bool run_history(const struct invocation *call, struct error *err);
