/*
 * A file's skeleton units (DWARF 5, section 3.1.2; GNU's extension to DWARF 4 is alike). Each has
 * lines and addresses, and leaves all else to a split unit in a .dwo or .dwp file.
 */
#pragma once

#include <elfutils/libdw.h>

#include "base/array.h"

struct skeleton {
	uint64_t root; /* the offset of its first DIE in .debug_info */
	uint64_t dwo_id;
	bool joined;   /* its split unit has been read, and stands in for it */
	char *problem; /* owned; else why not, such as "a.dwo is missing (DWO id 0x...)" */
};

/* A zeroed struct is empty. */
struct skeletons {
	ARRAY_FIELDS(struct skeleton); /* by `root` */
	size_t unread;                 /* how many are not joined */
};

/* Lists them, each as missing its split unit. A damaged unit ends the list, and is no failure. */
MUST_CHECK bool skeletons_init(struct skeletons *skeletons, Dwarf *dwarf, struct error *err);
void skeletons_fini(struct skeletons *skeletons);

/* NULL unless `root` is the first DIE of a skeleton. */
const struct skeleton *skeletons_find(const struct skeletons *skeletons, Dwarf_Die *root);

/* The problem of the first that is not joined, or NULL. */
const char *skeletons_problem(const struct skeletons *skeletons);

/* If some are not joined, says in `warning` how much of the file `name` that leaves out, and why.
 */
bool skeletons_warn(const struct skeletons *skeletons, const char *name, struct error *warning);

/* What a skeleton calls its .dwo file, or NULL. */
const char *skeleton_dwo_name(Dwarf_Die *root);
