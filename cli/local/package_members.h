/* The ELF files in a package on the command line. Archives within it are not entered. */
#pragma once

#include "cli/local/local_file.h"

/*
 * Appends them all to `files`, identified. Another pass over a large package takes long, so those
 * that are likely to be needed are left open: a kernel, the first few, and modules whose names are
 * words of `hint`.
 */
MUST_CHECK bool package_members_add(const struct local_file *package, struct bytes hint,
				    const struct workspace *workspace,
				    struct local_file_array *files, struct error *err);

/* Opens one that was not left open. */
MUST_CHECK bool package_members_open(struct local_file *member, const struct workspace *workspace,
				     struct error *err);

/*
 * Opens each of `members`, which are of one package and in its order, in one pass. Each is closed
 * again unless `keeps` says otherwise.
 */
MUST_CHECK bool package_members_sift(const struct local_file_array *members,
				     const struct workspace *workspace, local_file_test *keeps,
				     void *context, struct error *err);
