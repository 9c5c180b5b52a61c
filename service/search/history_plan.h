/* Plans a history from what the server has, and has a worker answer it. It fetches nothing. */
#pragma once

#include "service/lookup/queries.h"
#include "service/search/searcher.h"

/* As query_run() with query_history(). The indexes that it misses are queued. */
MUST_CHECK bool history_run(const struct query_runner *runner, struct searcher *searcher,
			    const cJSON *parameters, struct buffer *result, struct error *err);
