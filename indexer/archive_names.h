/* The kinds of archive that we know by their names. */
#pragma once

#include <stdbool.h>

/* NULL ends it. */
extern const char *const archive_suffixes[];

bool name_is_archive(const char *name);
