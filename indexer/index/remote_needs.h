/* Which packages of the repositories are to be fetched: for a question, or next of all. */
#pragma once

#include "indexer/index/remote_packages.h"

/* Each of these three appends the listed packages that the question needs and that are unread. */
MUST_CHECK bool index_needs_for_id(struct index *index, const struct build_id *id, enum role role,
				   struct remote_package_array *needs, struct error *err);
/*
 * None for a kernel whose debuginfo is served already; but `with_wanted`, those that are on their
 * way. `arch` may be empty, or of any spelling.
 */
MUST_CHECK bool index_needs_for_release(struct index *index, const char *release, const char *arch,
					bool with_wanted, struct remote_package_array *needs,
					struct error *err);
MUST_CHECK bool index_needs_for_sources(struct index *index, const struct build_id *id,
					struct remote_package_array *needs, struct error *err);

enum fetch_queue {
	QUEUE_WANTED,    /* by requests, first come first */
	QUEUE_UNASKED,   /* to be prefetched; or read already, and to be kept or scanned again */
	QUEUE_UNLEARNED, /* to be read for their build ids alone, newest first */
};

/* What QUEUE_UNASKED follows. */
struct upkeep_policy {
	uint64_t prefetch; /* the newest kernels of each flavour */
	bool keeps;
	int64_t recipe; /* see packages.h */
};

/* The first package of the queue that is due, and that `accepts`; or ERR_NOT_FOUND. */
MUST_CHECK bool index_next_to_fetch(struct index *index, enum fetch_queue queue,
				    const struct upkeep_policy *policy,
				    bool (*accepts)(void *context, const struct remote_package *),
				    void *context, struct remote_package *found, struct error *err);

struct remote_totals {
	uint64_t listed, wanted, unasked, unlearned;
};

MUST_CHECK bool index_remote_totals(struct index *index, const struct upkeep_policy *policy,
				    struct remote_totals *totals, struct error *err);

/*
 * Whether ids are being learned, or a debug package is to be fetched whose ids nothing has told.
 * It is quick.
 */
bool index_expects_ids(struct index *index, const struct upkeep_policy *policy);
