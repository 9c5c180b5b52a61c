/* A FILE that is no path, but a build id, a release or RELEASE/MODULE. */
#pragma once

#include "inspector/catalog.h"

/* Whether nothing is at that path, and it has the form of such a name. */
bool file_name_is_possible(const char *operand);

/* Whether it also starts as releases and build ids do, and so is unlikely to be a mistyped path. */
bool file_name_is_evident(const char *operand);

/* For a release, or RELEASE/MODULE. A build id there goes to `near`. `arch` may be NULL. */
struct file_filter file_name_filter(const char *name, const char *arch);
