/* Where relinfo looks for the .dwo or .dwp file of a skeleton. */
#pragma once

#include "base/workspace.h"
#include "inspector/catalog.h"

/*
 * A catalog's open_split. It tries each of `given`, then what lies beside `owner`, the path of the
 * skeleton's file, and then the path that the compiler recorded.
 */
MUST_CHECK bool split_search(const struct split_request *request, const struct string_array *given,
			     const char *owner, const struct workspace *workspace, int *fd,
			     uint64_t *size, struct error *err);
