/* The backtraces of a dump's tasks, for people. Tasks with equal stacks are shown together. */
#pragma once

#include "cli/dump/task_stacks.h"
#include "cli/oops/report_options.h"

MUST_CHECK bool task_stacks_print(const struct task_stacks *stacks,
				  const struct report_options *options, struct buffer *out,
				  struct error *err);
