/* Finds the files that the rules select under a path. */
#pragma once

#include "base/file.h"
#include "service/origin/rules.h"

struct folder_visitor {
	/* `path` is absolute. Returning false ends the search. */
	bool (*file)(struct folder_visitor *self, const char *path, struct stamp stamp);
	void (*unreadable)(struct folder_visitor *self, const char *path, const char *reason);
};

/*
 * `root` may be a single file. The folder `skipped`, if not NULL, is not entered. False if a
 * shortage made something unreadable.
 */
bool folders_search(const char *root, const struct scan_rules *rules, const char *skipped,
		    struct folder_visitor *visitor);
