/* The upstream servers, and what we have learned of each. Thread-safe. */
#pragma once

#include <stdatomic.h>

#include "indexer/origin.h"

enum upstream_api {
	API_UNKNOWN,
	API_PRESENT,
	API_ABSENT, /* it has only the debuginfod protocol */
};

struct upstream {
	char *url;          /* owned; with no slash at its end */
	size_t base_length; /* of `url` without the prefix of a view */
	atomic_bool has_views;

	/* api_call.c keeps these. */
	_Atomic enum upstream_api api;
	atomic_bool is_stalled, is_probed;
	_Atomic double next_probe;
};
DEFINE_ARRAY(upstream);

/* Refuses a server for which an "ima:" word among the URLs asks that signatures be checked. */
MUST_CHECK bool upstreams_init(struct upstream_array *upstreams, const char *urls,
			       struct error *err);
void upstreams_fini(struct upstream_array *upstreams);

/* Appends ?NAME=VALUE or &NAME=VALUE to a URL's end, unless the value is NULL or empty. */
void url_append_argument(struct buffer *url, const char *name, const char *value);

/*
 * Each of these appends a URL and a NUL. A file is asked for in the original view if the server is
 * known to have one, or with `force_original`.
 */
void upstream_append_file_url(const struct upstream *server, const struct remote_name *name,
			      bool force_original, struct buffer *urls);
void upstream_append_search_url(const struct upstream *server, const char *key, const char *value,
				struct buffer *urls);
