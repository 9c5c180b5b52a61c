/*
 * The files of upstream servers that match the filters of one question. A filter is first only
 * noted, so that no worker is held while upstream is asked, and so that many go in one request.
 */
#pragma once

#include "service/lookup/locate.h"

/* A zeroed struct has noted nothing. */
struct upstream_matches {
	ARRAY(struct upstream_listing) listings;
	bool has_started, has_seen_silence;
	struct inquiry inquiry;
};

void upstream_matches_fini(struct upstream_matches *matches);

/*
 * Takes the local matches in `identities`, and gives upstream's in their place if there are none,
 * or if the filter is near a build that only upstream has. ERR_BUSY if upstream_matches_await()
 * must come first, and for no match while a server is silent.
 */
MUST_CHECK bool upstream_matches_find(struct upstream_matches *matches,
				      const struct file_locator *locator,
				      const struct file_filter *filter,
				      struct identity_array *identities, struct error *err);

/*
 * Asks for what was noted. Sets *any if the question must be run again: with that, or to say that a
 * server is silent. ERR_BUSY while upstream fetches a kernel.
 */
MUST_CHECK bool upstream_matches_await(struct upstream_matches *matches, bool *any,
				       struct error *err);
