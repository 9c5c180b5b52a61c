/* Turns one entry of a kernel log into its row of `results`. */
#pragma once

#include "inspector/oops/kernel_files.h"

/* `entry` is one of the log's own, `result` is empty, and one that cannot be resolved is no
 * failure. */
MUST_CHECK bool entry_result_fill(struct kernel_files *files, const struct log_entry *entry,
				  cJSON *result, struct error *err);
