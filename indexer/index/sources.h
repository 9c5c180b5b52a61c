/* Finding the sources of a file among the members of packages. Paths here are canonical. */
#pragma once

#include "indexer/index/locations.h"

/*
 * The member called `path`, or ERR_NOT_FOUND. `near` is the package that has the debuginfo of `id`,
 * and comes first. Uploads come last. Otherwise a package that holds `id` wins, then one built from
 * the same sources, then the one whose path is most like `near`, then the newest. Without
 * `from_strangers`, only `near` and the scanned packages of the first two kinds count.
 */
MUST_CHECK bool index_find_source(struct index *index, const struct build_id *id, const char *near,
				  const char *path, bool from_strangers, origin_filter *accepts,
				  struct located_file *found, struct error *err);

/*
 * The file at `path` within the source tree that `id` was built from: the archive in a source
 * package of the same name and version. `folder`, unless it is NULL, is what the tree was called
 * during the build, which must start with that name. Or ERR_NOT_FOUND.
 */
MUST_CHECK bool index_find_in_source_tree(struct index *index, const struct build_id *id,
					  const char *folder, const char *path,
					  origin_filter *accepts, struct located_file *found,
					  struct error *err);
