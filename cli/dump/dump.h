/* A kernel's crash dump: an ELF core or a kdump file, flattened or not. libkdumpfile reads it. */
#pragma once

#include "base/workspace.h"
#include "cli/dump/booted_kernel.h"

struct dump;

/* Errors name the path. A flattened dump is first rearranged, into a scratch file. */
MUST_CHECK bool dump_open(const char *path, const struct workspace *workspace, struct dump **out,
			  struct error *err);
void dump_free(struct dump *dump);
DEFINE_AUTO_FREE(struct dump, dump_free)

/* What VMCOREINFO says, and a reader of the dump. The dump owns both. */
struct booted_kernel *dump_kernel(struct dump *dump);

/* Whether the file is in makedumpfile's flattened form, which few tools read. */
bool dump_is_flattened(const struct dump *dump);

/* The dump in its usual form, also if it was flattened. The dump owns the descriptor. */
int dump_fd(const struct dump *dump);
