/* The servers in DEBUGINFOD_URLS, and which have turned out to be relinfods. Thread-safe. */
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"

struct upstream {
	char *url;          /* owned; with no slash at its end */
	size_t base_length; /* of `url` without the prefix of a view */
	atomic_bool has_views;
};
DEFINE_ARRAY(upstream);

/* The "ima:" words that newer clients take among the URLs are skipped. */
MUST_CHECK bool upstreams_init(struct upstream_array *upstreams, const char *urls,
			       struct error *err);
void upstreams_fini(struct upstream_array *upstreams);

/* The server that `url`, a file's, belongs to. NULL if none does, as after a redirect. */
struct upstream *upstreams_find(const struct upstream_array *upstreams, const char *url);

/*
 * Appends a value for DEBUGINFOD_URLS that names `only`, or all if that is NULL. The original view
 * is chosen for those known to have one, or with `force_original` for each.
 */
void upstreams_format(const struct upstream_array *upstreams, const struct upstream *only,
		      bool force_original, struct buffer *urls);
