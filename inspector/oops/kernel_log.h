/* The code addresses in a kernel log, and which kernel printed each. */
#pragma once

#include "base/buffer.h"
#include "inspector/oops/mention.h"

/* What the log says of a kernel. Either may be empty. */
struct logged_kernel {
	char release[128];
	struct build_id build_id;
};

struct log_entry {
	struct mention mention;
	struct span text; /* its line; or its part, of a line with several */
	size_t line;      /* from 1 */
	bool is_pc;       /* rather than a return address */
	struct logged_kernel kernel;
};

/* A zeroed struct is empty. */
struct kernel_log {
	struct buffer lines;
	ARRAY(struct log_entry) entries; /* which point into `lines` */
	struct logged_kernel kernel;     /* the last that the log names */
};

/* Over `limit` entries are ERR_TOO_LARGE. Call kernel_log_fini() whether or not this succeeds. */
MUST_CHECK bool kernel_log_init(struct kernel_log *log, struct bytes text, uint64_t limit,
				struct error *err);
void kernel_log_fini(struct kernel_log *log);
