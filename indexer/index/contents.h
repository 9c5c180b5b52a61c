/* What one recorded package gave. */
#pragma once

#include "base/json.h"
#include "indexer/index/index.h"

/* Appends its distinct build ids, as strings, to the JSON array `ids`. */
MUST_CHECK bool index_list_build_ids(struct index *index, const char *path, cJSON *ids,
				     struct error *err);

/* Appends its first 1000 problems, with `member` and `reason`, to the JSON array `problems`. */
MUST_CHECK bool index_list_package_problems(struct index *index, const char *path, cJSON *problems,
					    struct error *err);
