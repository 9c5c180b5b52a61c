/* Gets any variant of any member: from the store, or by having a worker make it. */
#pragma once

#include "indexer/index/locations.h"
#include "service/files/open_entries.h"
#include "service/files/single_flight.h"
#include "service/origin/origin.h"

/* All of it is borrowed. Any thread may use it. */
struct file_cache {
	struct index *index;
	struct store *store;
	const struct origin_opener *origins;
	struct pool *pool;
	struct single_flight *work;
	struct metrics *metrics;
	uint64_t prefetch; /* neighbours to prepare with an extracted file, at most */
	bool no_indexes;   /* neither make nor use those of inspector/file_index.h */
	struct open_entries *open;
};

enum encoding_need {
	NEED_ZSTD_OR_PLAIN,
	NEED_PLAIN_OR_ZSTD, /* a file that is asked for like this again gets a plain copy */
	NEED_PLAIN,
};

/* The key that file_cache_get() uses, which is the same for views with the same bytes. */
struct store_key file_cache_key(const struct located_file *file, const struct variant *variant);

/*
 * The caller owns `out`, which is good even if the store had no room for it. Unless `may_block`,
 * fails with ERR_WOULD_BLOCK where it would have to wait.
 */
MUST_CHECK bool file_cache_get(const struct file_cache *cache, const struct located_file *file,
			       const struct variant *variant, enum encoding_need need,
			       bool may_block, struct stored *out, struct error *err);
