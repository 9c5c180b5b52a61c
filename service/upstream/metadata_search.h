/* Passing a /metadata search on to every upstream server. */
#pragma once

#include "service/upstream/transfer.h"
#include "service/upstream/upstreams.h"

/* Appends their results to the array, within --upstream-timeout. Returns whether that is all. */
bool search_upstreams(const struct upstream_context *upstream,
		      const struct upstream_array *upstreams, const struct relay *relay,
		      const char *key, const char *value, cJSON *results);
