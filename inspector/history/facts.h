/* What a history says of a candidate, as the fields of a span. */
#pragma once

#include "inspector/history/candidates.h"
#include "inspector/history/member.h"

/*
 * Adds them to its summary. If the request is for a member that it lacks, it adds none and fills
 * `end` and *holder; else end->rest is NULL.
 */
MUST_CHECK bool candidate_describe(struct query *query, const struct history_request *request,
				   struct candidate *candidate, struct dead_end *end,
				   struct type_index **holder, struct error *err);
