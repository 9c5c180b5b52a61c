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

/* The number of a line of VMCOREINFO, such as "SYMBOL(prb)" or "SIZE(prb_desc)", if it has that. */
bool dump_info(struct dump *dump, const char *key, uint64_t *value);

/* The struct elf_prstatus of the `nth` such note, which the dump owns; or no bytes. */
struct bytes dump_prstatus(struct dump *dump, size_t nth);

/* Adds a line if the file is truncated, and one for each reason why memory could not be read. */
void dump_describe_gaps(const struct dump *dump, struct buffer *problems);
