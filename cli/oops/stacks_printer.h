/* The stacks of a report. Tasks with one trace are shown together, and of many only the gist. */
#pragma once

#include "cli/oops/report_page.h"

enum detail {
	DETAIL_BRIEF,
	DETAIL_FULL,
};

/* `pc` may be NULL. It heads the stack that follows it in the log. */
void stacks_print(struct report_page *page, const cJSON *report, const cJSON *pc,
		  enum detail detail);

/* Equal for reports whose pc and stacks have the same addresses. */
uint64_t stacks_hash(struct report_page *page, const cJSON *report, const cJSON *pc);
