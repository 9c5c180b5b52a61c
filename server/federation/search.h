/* Passing a /metadata search on to every upstream server. */
#pragma once

#include "base/json.h"
#include "server/federation/transfer.h"
#include "server/federation/upstreams.h"

/* Appends their results to the array, within --upstream-timeout. Returns whether that is all. */
bool search_upstreams(struct server *server, const struct upstreams *upstreams,
		      const struct relay *relay, const char *key, const char *value,
		      cJSON *results);
