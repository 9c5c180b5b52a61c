/* Matches a line against one of the kernel's print formats. */
#pragma once

#include "inspector/oops/report.h"

/* The start of a message, with each run of spaces as one. Its size bounds the work of a match. */
struct line_head {
	char text[320];
};

struct line_fields {
	struct logged_task task;
	bool has_address;
	uint64_t address;
};

void line_head_init(struct line_head *head, const char *message);

/*
 * Whether the line starts as `pattern` does. If so, *fields has what the pattern names.
 *
 *	*	any text		%n	any text, which is the task's name
 *	%d	a decimal number	%p, %c	the same, which is the pid or the CPU
 *	%x	a hexadecimal number	%a	the same, which is the address
 *	%S	a task's state letter	$	the end of the line
 *
 * A space may come before a decimal number, and 0x before a hexadecimal one. After a backslash a
 * character stands for itself.
 */
bool line_matches(const struct line_head *head, const char *pattern, struct line_fields *fields);
