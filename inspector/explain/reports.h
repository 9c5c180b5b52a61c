/* What a report's registers and code mean. */
#pragma once

#include "inspector/oops/kernel_log.h"
#include "inspector/query.h"

/*
 * Adds "code" to each of the answer's `reports`, which are those of `log`; and "explanation", if
 * the parameter `explain` asks for it. It finds each report's file and address in `results`, which
 * has an item for each entry of the log; only those of pcs are read.
 */
MUST_CHECK bool reports_explain(struct query *query, const struct kernel_log *log,
				const cJSON *results, struct error *err);
