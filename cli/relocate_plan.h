/* Which files `relinfo relocate` reads, and the name that each result gets. */
#pragma once

#include <sys/stat.h>

#include "base/buffer.h"
#include "base/key_map.h"

struct relocate_job {
	char *input;  /* owned */
	char *output; /* owned; "-" is standard output */
};

/* A zeroed struct is empty. */
struct relocate_plan {
	ARRAY(struct relocate_job) jobs; /* with no two outputs alike */
	struct key_map inputs;           /* which files they read */
	bool incomplete;                 /* something was left out, and reported */
};

void relocate_plan_fini(struct relocate_plan *plan);

/*
 * One file goes to `output` itself, unless that is a folder or ends in a slash. Otherwise files go
 * into it by their names, and the ELF files of a tree by their paths in that tree.
 */
MUST_CHECK bool relocate_plan_init(struct relocate_plan *plan, char *const *operands, int count,
				   const char *output, struct error *err);

/* Fails if writing `output` would replace an input, or anything but a regular file. */
MUST_CHECK bool relocate_plan_check_output(const struct relocate_plan *plan, const char *output,
					   struct error *err);
