/* QEMU leaves the utsname of a kdump file empty, and libkdumpfile then knows no CPU for it. */
#pragma once

#include "cli/dump/dump.h"

/* For such a dump, changes `path` to that of a scratch copy whose header names the kernel. */
MUST_CHECK bool kdump_header_complete(struct dump *dump, const struct workspace *workspace,
				      struct path *path, struct error *err);
