/* Reads a kernel log, in time that is linear in its size. */
#pragma once

#include "inspector/oops/entry_use.h"

/* Over `limit` entries are ERR_TOO_LARGE. Call kernel_log_fini() whether or not this succeeds. */
MUST_CHECK bool kernel_log_init(struct kernel_log *log, struct bytes text, uint64_t limit,
				struct error *err);
void kernel_log_fini(struct kernel_log *log);
