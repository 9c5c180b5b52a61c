/* One page of /search, made of our hits and those of the upstream servers. */
#pragma once

#include "inspector/page.h"
#include "service/upstream/inquiry.h"

/* Hits are merged as trees, so no more than this many of one server's are held. */
enum {
	HITS_HELD_MAX = 10000
};

/* Our own hits, a page at a time. */
struct own_hits {
	cJSON *page;
	/* Replaces `page` with the one from `cursor` on. */
	bool (*turn)(struct own_hits *self, const char *cursor, struct error *err);
};

/*
 * `ours` and each respondent's answer are pages of /search for `name`, from the first hit on, and
 * at least as long as `page` reaches, or HITS_HELD_MAX. `ours` may be NULL. Fills the page, and
 * adds `complete`, `files` and the warnings.
 */
MUST_CHECK bool hits_merge(const struct inquiry *inquiry, const char *name, struct own_hits *ours,
			   struct page *page, struct error *err);
