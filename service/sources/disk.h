/* Sources that are plain files: only those under a scanned PATH or a --source-root. */
#pragma once

#include "indexer/origin.h"
#include "inspector/sources.h"

/* All of it is borrowed. */
struct source_config {
	struct string_array roots; /* from --source-root */
	bool disabled;
	const struct string_array *scanned_paths;
	const char *secret_file; /* is never served; or NULL */
	uint64_t size_limit;
};

/*
 * Describes the file as a loose member; or fails with ERR_NOT_FOUND, which does not tell a missing
 * file from a forbidden one. Scanned PATHs count only if `in_scanned_paths`. It reads the whole
 * file.
 */
MUST_CHECK bool source_find_on_disk(const struct source_config *config,
				    const struct source_name *name, bool in_scanned_paths,
				    struct located_file *found, struct error *err);
