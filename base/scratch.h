/* Where unnamed files come from, for contents that are too large for memory or are not yet whole.
 */
#pragma once

#include "base/error.h"

/* A folder; or, for a process that may open nothing, a function. All of it is borrowed. */
struct scratch {
	const char *dir;
	bool (*create)(void *context, int *fd, struct error *err);
	void *context;
};

/* The caller owns `fd`, an empty file. */
MUST_CHECK bool scratch_create(const struct scratch *scratch, int *fd, struct error *err);
