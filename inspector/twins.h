/* The two files of one build id, for questions that need parts of both. */
#pragma once

#include "inspector/query.h"

/* One of them may be NULL, and both may be the same. The catalog owns them. */
struct twin_subjects {
	struct subject *executable, *debuginfo;
};

/* ERR_NOT_FOUND only if there is neither. */
MUST_CHECK bool twins_open(struct catalog *catalog, const struct build_id *id,
			   struct twin_subjects *twins, struct error *err);
/* The same, for the parameter "build_id". */
MUST_CHECK bool twins_open_query(const struct query *query, struct twin_subjects *twins,
				 struct error *err);

/* The debuginfo if there is one, since it has the most symbols. */
static inline struct subject *twins_best(const struct twin_subjects *twins)
{
	return twins->debuginfo ? twins->debuginfo : twins->executable;
}

/* The one that holds the bytes of a section, preferably the executable; or NULL. */
struct subject *twins_holder(const struct twin_subjects *twins, const char *section);

/* As twins_holder(), but neither is ERR_NOT_FOUND, and says whether an executable is missing. */
MUST_CHECK bool twins_require(const struct twin_subjects *twins, const char *section,
			      struct subject **holder, struct error *err);
