/* The backtraces of a dump's tasks. */
#pragma once

#include "cli/dump/loaded_modules.h"
#include "cli/dump/tasks.h"
#include "cli/kernel_stacks.h"

/* A zeroed struct has no tasks. */
struct task_stacks {
	struct dumped_task_array tasks;

	/* The rest is private. */
	const struct loaded_modules *modules;
	struct dumped_cpu_array cpus;
	cJSON *placements;
	struct kernel_stacks stacks;
	ARRAY(struct task_start) starts; /* one for each task */
};

/*
 * Reads and unwinds every task; or without `all` the one that crashed, or else those that run. The
 * first three arguments must outlive `stacks`, which is to be finished in any case.
 */
MUST_CHECK bool task_stacks_read(struct dump *dump, struct kernel_data *data,
				 const struct loaded_modules *modules, bool all,
				 struct task_stacks *stacks, struct buffer *problems,
				 struct error *err);
void task_stacks_fini(struct task_stacks *stacks);

/* Equal for tasks in one state whose stacks go through the same addresses, and end alike. */
uint64_t task_stacks_hash(const struct task_stacks *stacks, size_t task);

/* Fills an item of `tasks` in the JSON. */
MUST_CHECK bool task_stacks_describe(const struct task_stacks *stacks, size_t task, cJSON *out,
				     struct error *err);
