/* One call trace, with a line for each frame. */
#pragma once

#include "cli/oops/report_page.h"

struct trace_row {
	const cJSON *result;
	const char *mark; /* of the CPU's stack that it is on; or NULL */
};

/* A zeroed struct is empty. */
struct trace {
	ARRAY_FIELDS(struct trace_row);
	size_t guesses; /* how many were left out */
};

/*
 * Replaces `trace` with `pc` and the results of `stack`; either may be NULL. What the kernel only
 * guessed is left out, unless there is nothing else.
 */
void trace_collect(struct report_page *page, const cJSON *pc, const cJSON *stack,
		   struct trace *trace);

/* Equal for traces through the same addresses. */
uint64_t trace_hash(const struct trace *trace);

/* Prints at most `limit` rows, and says what it leaves out. */
void trace_print(struct report_page *page, const struct trace *trace, size_t limit);

/* Appends, within a line, where the task is or what it waits in. */
void trace_print_gist(struct report_page *page, const struct trace *trace);

/* Whether they are of one place: by its file and address, or else by what the log called it. */
bool results_are_alike(const cJSON *a, const cJSON *b);
