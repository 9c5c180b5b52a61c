/*
 * Has a background worker derive something from one file after another. Only indexes are added to
 * the store, and nothing in it counts as used.
 */
#pragma once

#include "base/back_off.h"
#include "service/files/derived_keys.h"
#include "service/lookup/locate.h"

/* Set the four borrowed parts, and zero the rest. One thread at a time may use it. */
struct deriver {
	const struct file_locator *locator;
	const struct file_cache *files;
	struct pool *pool;
	struct failure_memo *failures;     /* by store_key_hash() of what could not be made */
	ARRAY(struct extracted) extracted; /* what came out of a package along with the last file */
};

void deriver_fini(struct deriver *deriver);

/*
 * Replaces the contents of `out`. The indexes that the file lacks are made too, while it is open.
 * Files are cheapest in their packages' order.
 */
MUST_CHECK bool deriver_run(struct deriver *deriver, enum derived_kind kind,
			    const struct located_file *file, struct buffer *out, struct error *err);

/* Makes the indexes that the file lacks, for the sake of a question. */
MUST_CHECK bool deriver_make_indexes(struct deriver *deriver, const struct located_file *file,
				     struct error *err);
