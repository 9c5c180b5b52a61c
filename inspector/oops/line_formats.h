/* The lines that give a kernel's reports their structure, whatever the CPU. */
#pragma once

#include "inspector/oops/line_pattern.h"

enum line_type {
	LINE_OTHER,
	LINE_HEADING,       /* starts a report */
	LINE_FAULT,         /* starts one that a LINE_DIE may continue */
	LINE_FATAL_FAULT,   /* starts one that a LINE_DIE will continue */
	LINE_DIE,           /* a task is being killed: "Oops: 0000 [#1]" */
	LINE_CUT_HERE,      /* a message and a heading follow */
	LINE_END,           /* of any report */
	LINE_RULE,          /* the end of a sanitizer's report */
	LINE_DETAIL,        /* has the report's task or address */
	LINE_CURRENT_TASK,  /* "CPU: 0 PID: 1 Comm: init" */
	LINE_LISTED_TASK,   /* one of several tasks, whose stack follows */
	LINE_LISTED_CPU,    /* one of several CPUs */
	LINE_ASKS_CPUS,     /* other CPUs are about to print their stacks */
	LINE_SAVED_STACK,   /* the title of a stack that was recorded earlier */
	LINE_FAULT_STACK,   /* the title of the stack of the bad access, with its address */
	LINE_LAST_BRANCH,   /* s390: the next address is that of a branch */
	LINE_CALL_TRACE,    /* frames follow */
	LINE_AFTER_STACK,   /* no more do */
	LINE_USER_DUMP,     /* the registers that follow are a program's */
	LINE_KERNEL_OFFSET, /* its address is the offset; it has none if that is 0 */
	LINE_PSTORE_PART,   /* its pid is the number of the part */
};

struct line_format {
	const char *pattern;
	enum line_type type;
	enum report_kind kind; /* of the report that it starts */
};

/* The first format that fits. There is always one. */
const struct line_format *line_format_find(const struct line_head *head,
					   struct line_fields *fields);

/* Whether a panic's message puts it down to the report before it, which is of this kind. */
bool panic_blames(const char *message, enum report_kind kind);
