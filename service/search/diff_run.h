/* Puts the question of what differs to a worker, with a plan if it is about modules too. */
#pragma once

#include "service/lookup/queries.h"
#include "service/search/searcher.h"

/* As query_run_with_files(), for a question without a body. */
MUST_CHECK bool diff_run(const struct query_runner *runner, struct searcher *searcher,
			 const cJSON *parameters, struct query_files *files, struct buffer *result,
			 struct error *err);
