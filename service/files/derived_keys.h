/* Where the store keeps what is derived from files. */
#pragma once

#include "service/files/file_cache.h"
#include "worker/jobs/derived_formats.h"

/*
 * The key of what is derived from `inputs`. `option` is whatever else shapes it. The key changes
 * with the format, the relocator, and the limits that decide which files can be read. `kind` is an
 * enum derived_kind or an enum index_kind.
 */
struct store_key derived_key(unsigned kind, struct store_key inputs, uint64_t option,
			     const struct worker_config *workers);

struct store_key file_index_key(const struct file_cache *files, const struct located_file *file,
				enum index_kind kind);

bool file_or_index_is_stored(struct store *store, const struct worker_config *workers,
			     const struct located_file *file);
