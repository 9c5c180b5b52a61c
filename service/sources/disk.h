/* Sources that are plain files: only those under a scanned PATH or a --source-root. */
#pragma once

#include "service/sources/search.h"

/*
 * Describes the file as a loose member, for which it reads all of it. ERR_NOT_FOUND does not tell a
 * missing file from a forbidden one.
 */
source_method source_find_on_disk;
