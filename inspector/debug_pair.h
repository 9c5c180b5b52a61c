/* The two files of one build id, for questions that need parts of both. */
#pragma once

#include "inspector/query.h"

/* One of them may be NULL, and both may be the same. The catalog owns them. */
struct debug_pair {
	struct debug_file *executable, *debuginfo;
};

/* ERR_NOT_FOUND only if there is neither. */
MUST_CHECK bool debug_pair_open(struct catalog *catalog, const struct build_id *id,
				struct debug_pair *pair, struct error *err);
/* The same, for the parameter "build_id". */
MUST_CHECK bool debug_pair_open_query(const struct query *query, struct debug_pair *pair,
				      struct error *err);

/* The debuginfo if there is one, since it has the most symbols. */
static inline struct debug_file *debug_pair_best(const struct debug_pair *pair)
{
	return pair->debuginfo ? pair->debuginfo : pair->executable;
}

/* The one that holds the bytes of a section, preferably the executable; or NULL. */
struct debug_file *debug_pair_holder(const struct debug_pair *pair, const char *section);

/* As debug_pair_holder(), but neither is ERR_NOT_FOUND, which says if an executable is missing. */
MUST_CHECK bool debug_pair_require(const struct debug_pair *pair, const char *section,
				   struct debug_file **holder, struct error *err);
