/*
 * Packages that have listed their build ids (package/listing.h) and wait to be scanned. Recording a
 * package forgets its list; a list whose package has changed or gone is never found, and grooming
 * forgets it.
 */
#pragma once

#include "base/build_id.h"
#include "base/file.h"
#include "indexer/index/index.h"
#include "indexer/member.h"

/* Plain data. */
struct announcement {
	struct path path;
	struct stamp stamp;
};

/*
 * Replaces the package's list, in one transaction. It does nothing if the package has been recorded
 * with this stamp meanwhile. The ids may come from a worker: malformed ones are skipped.
 */
MUST_CHECK bool index_announce(struct index *index, const char *path, struct stamp stamp,
			       const struct build_id *ids, size_t count, struct error *err);

/* The newest waiting package that lists `id` and is still as it was then; or ERR_NOT_FOUND. */
MUST_CHECK bool index_find_announced(struct index *index, const struct build_id *id,
				     struct announcement *found, struct error *err);

/* Forgets the lists of packages that have changed or gone; or, with `all`, every list. */
MUST_CHECK bool index_forget_announced(struct index *index, bool all, struct error *err);
