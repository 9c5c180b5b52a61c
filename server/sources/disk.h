/* Sources that are plain files: only those under a scanned PATH or a --source-root. */
#pragma once

#include "indexer/index/origins.h"
#include "inspector/sources.h"
#include "server/options.h"

/*
 * Describes the file as a loose member; or fails with ERR_NOT_FOUND, which does not tell a missing
 * file from a forbidden one. Scanned PATHs count only if `in_scanned_paths`. It reads the whole
 * file.
 */
MUST_CHECK bool source_find_on_disk(const struct options *options, const struct source_name *name,
				    bool in_scanned_paths, struct origin *origin,
				    struct error *err);
