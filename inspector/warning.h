/* How an answer, or one of its results, says that it may be incomplete or wrong. */
#pragma once

#include "base/json.h"

/* Adds to the "warning" of `result`. */
void result_warn(cJSON *result, const char *format, ...) PRINTF_LIKE(2, 3);
