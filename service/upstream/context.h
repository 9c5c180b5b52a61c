/* What the parts of this folder work with. All of it is borrowed. */
#pragma once

#include "base/tasks.h"
#include "indexer/store/store.h"
#include "service/upstream/client_config.h"
#include "worker/pool/lanes.h"

struct upstream_config {
	const char *urls; /* as in DEBUGINFOD_URLS; or NULL */
	uint64_t timeout, hop_limit;
	uint64_t fetch_wait;  /* how much longer an answer may take while its kernel is fetched */
	uint64_t waiting_max; /* requests that may wait for upstream at once */
};

struct upstream_context {
	const struct upstream_config *config;
	const struct workers *workers;
	struct store *store;
	struct metrics *metrics;
	struct tasks *tasks;
	struct client_config client; /* federation_new() sets it */
};
