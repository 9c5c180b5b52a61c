/* relinfo fetch: a server's kernel and its modules, as a tree like /usr/lib/debug. */
#pragma once

#include "cli/command.h"

MUST_CHECK bool fetch_run(const struct invocation *call, struct error *err);
