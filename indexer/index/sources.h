/* Finding the sources of a file among the members of packages. Paths here are canonical. */
#pragma once

#include "indexer/index/locations.h"

struct source_candidate {
	struct located_file file;
	/* These rank it, in this order. */
	int64_t kinship; /* to the file whose source is wanted; greater is better */
	size_t shared;   /* the length of the start that the paths of the two packages share */
	size_t row;
	bool has_same_sources; /* both packages name one version of one source package */
	bool is_foreign;       /* both packages name their source packages, and those differ */
};
DEFINE_ARRAY(source_candidate);

enum source_scope {
	SCOPE_RELATED, /* `near`, and scanned packages that hold `id` or have the same sources */
	/*
	 * Also those that nothing speaks against. Another version of the same source package is
	 * left out, as are unpatched parts of one, and foreign packages that disagree.
	 */
	SCOPE_PLAUSIBLE,
	SCOPE_ALL,
};

/*
 * Lists the members called `path`, one for each text, best first. `near` is the package that has
 * the debuginfo of `id`, and comes first. Uploads come last. Otherwise a package that holds `id`
 * wins, then one built from the same sources, then the one whose path is most like `near`, then the
 * newest.
 */
MUST_CHECK bool index_list_sources(struct index *index, const struct build_id *id, const char *near,
				   const char *path, enum source_scope scope,
				   origin_filter *accepts, struct source_candidate_array *found,
				   struct error *err);

/*
 * The same for `path` within the source tree that `id` was built from: the archive in a source
 * package of the same name and version. `folder`, unless it is NULL, is what the tree was called
 * during the build, which must start with that name.
 */
MUST_CHECK bool index_list_in_source_tree(struct index *index, const struct build_id *id,
					  const char *folder, const char *path,
					  origin_filter *accepts,
					  struct source_candidate_array *found, struct error *err);

/* The patch beside the kernel's tree that makes it a real-time one; or ERR_NOT_FOUND. */
MUST_CHECK bool index_find_real_time_patch(struct index *index, const struct build_id *id,
					   origin_filter *accepts, struct located_file *found,
					   struct error *err);

struct source_package {
	char name[256], version[256];
};

/* What a package says that it was built from, or is. Empty if it does not say. */
MUST_CHECK bool index_read_provenance(struct index *index, const struct origin *package,
				      struct source_package *source, struct error *err);
