/* The `reports` of an answer, as far as the log alone tells them. */
#pragma once

#include "base/json.h"
#include "inspector/oops/kernel_log.h"

/* Appends an object to the array `reports` for each of the log's, in order. */
MUST_CHECK bool reports_describe(const struct kernel_log *log, cJSON *reports, struct error *err);
