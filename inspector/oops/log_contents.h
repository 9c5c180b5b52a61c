/* A kernel log as its reports, their code addresses, and the kernel that printed each. */
#pragma once

#include "base/buffer.h"
#include "inspector/oops/report.h"

enum {
	STACK_MARK_SIZE = 20
};

struct log_entry {
	struct mention mention;
	struct span text;   /* its line; or its part, of a line with several */
	size_t line;        /* from 1 */
	bool is_pc;         /* by the log alone: see log_entry_use() */
	struct span callee; /* the function of the frame before it; may be empty */
	struct logged_kernel kernel;
	size_t report;
	size_t stack; /* NO_INDEX for an address in a heading, or in the report's own registers */
	char mark[STACK_MARK_SIZE]; /* the CPU's stack that it is on, such as "IRQ" or "TASK"; or
				       empty */
};

/* A zeroed struct is empty. All spans point into `lines`. */
struct kernel_log {
	struct buffer lines;
	/* Each is in the order of the log, where reports may be interleaved. */
	ARRAY(struct log_entry) entries;
	ARRAY(struct log_report) reports;
	ARRAY(struct log_stack) stacks;
	struct logged_kernel kernel; /* the last that the log names */
};
