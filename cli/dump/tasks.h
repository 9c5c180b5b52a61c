/* The tasks of a dumped kernel. */
#pragma once

#include "cli/dump/cpus.h"

struct dumped_task {
	uint64_t address, pid;
	int64_t cpu;   /* that it ran on last; or -1 */
	char comm[32]; /* untrusted */
	char state;    /* as ps shows it */
	bool has_stack;
	/* If this is set, what the task saved is out of date. */
	bool is_on_cpu;
	const struct dumped_cpu *running_on; /* or NULL */
};
DEFINE_ARRAY(dumped_task);

/*
 * Appends those that run, and with `all` the others: first the one that panicked, then the running
 * ones by CPU, then by pid. Memory that is missing or corrupt is no failure: it adds to `problems`.
 */
MUST_CHECK bool dumped_tasks_read(struct kernel_data *data, const struct dumped_cpu_array *cpus,
				  bool all, struct dumped_task_array *tasks,
				  struct buffer *problems, struct error *err);

static inline bool task_has_crashed(const struct dumped_task *task)
{
	return task->running_on && task->running_on->has_panicked;
}
