/* One page of /search, made of our hits and those of the upstream servers. */
#pragma once

#include "inspector/page.h"
#include "service/upstream/inquiry.h"

/*
 * `ours` and each respondent's answer are pages of /search for `name`, from the first hit on, and
 * at least as long as `page` reaches. `ours` may be NULL. Fills the page, and adds `complete`,
 * `files` and the warnings.
 */
MUST_CHECK bool hits_merge(const struct inquiry *inquiry, const char *name, const cJSON *ours,
			   struct page *page, struct error *err);
