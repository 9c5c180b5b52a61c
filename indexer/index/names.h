/* Finding ELF files by the names that they have in their packages, for /metadata. */
#pragma once

#include "indexer/index/locations.h"

/* Good only during the call that it is passed to. */
struct named_file {
	const char *name;
	struct origin origin;
	struct build_id build_id;
	bool is_debuginfo, is_executable;
};

/* Each name of a hard link counts. */
struct file_search {
	/* Returning false ends the search. */
	bool (*visit)(struct file_search *self, const struct named_file *file);
	double deadline; /* as of clock_now() */
	bool cut_short;  /* set if `visit` or the deadline ended the search */
};

MUST_CHECK bool index_search_name(struct index *index, const char *name, struct file_search *search,
				  struct error *err);

/* `pattern` is for fnmatch() with FNM_PATHNAME. */
MUST_CHECK bool index_search_glob(struct index *index, const char *pattern,
				  struct file_search *search, struct error *err);

MUST_CHECK bool index_search_build_id(struct index *index, const struct build_id *id,
				      struct file_search *search, struct error *err);
