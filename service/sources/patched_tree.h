/* Gives the files of a tree as they are after a series of patches, which workers apply. */
#pragma once

#include "service/sources/search.h"

/*
 * Gives the result of a job on `file`, or on all of its origin if it has no member.number. That is
 * kept in the store, so the origin is read once. The caller owns `result`, which is plain.
 */
MUST_CHECK bool source_derive(const struct source_search *search, job_handler *handler,
			      const struct located_file *file, struct stored *result,
			      struct error *err);

struct patched_tree {
	/* Finds a file of the unpatched tree by its canonical path; or fails with ERR_NOT_FOUND. */
	bool (*find)(const struct patched_tree *self, const char *path, struct located_file *found,
		     struct error *err);
	struct source_search *search;
	struct origin origin; /* that a patched file is said to come from */
	struct stored series; /* owned; none for a tree without patches */
};

/* The file at `path`, if it is accepted. A patch that does not apply sets `needs_checksum`. */
MUST_CHECK bool patched_tree_find(const struct patched_tree *tree, const char *path,
				  struct found_source *found, struct error *err);
