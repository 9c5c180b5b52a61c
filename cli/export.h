/* relinfo export: the protocol as a static tree, DIR/buildid/ID/{debuginfo,executable}. */
#pragma once

#include "cli/command.h"

MUST_CHECK bool export_run(const struct invocation *call, struct error *err);
