/*
 * Unwinds many stacks of one kernel here, with the unwinder of /unwind. Their memory is sent
 * nowhere: the question's files, or its server, are asked only for the rules and source lines of
 * code addresses, once for each, in rounds for all stacks together.
 */
#pragma once

#include "cli/question.h"
#include "inspector/unwind/backtrace.h"
#include "inspector/unwind/memory_reader.h"
#include "inspector/unwind/registers.h"

/* Set the first five fields, which must outlive it, and zero the last. */
struct kernel_stacks {
	struct question *question; /* its body is overwritten */
	/* Placements, as in a request. Each round sends them, so give only sections of code. */
	const cJSON *modules;
	const struct arch *arch; /* in its 64-bit form */
	bool big_endian;
	struct memory_reader *memory;

	struct kernel_walks *walks; /* private */
};

void kernel_stacks_fini(struct kernel_stacks *stacks);

/*
 * Adds a stack; they are numbered from 0. `first` needs `pc`, and SP and FP by register_set().
 *
 * For a CPU's registers, give all general ones, and set `interrupted`. For a task that sleeps,
 * leave that false: `pc` is the return address that the context switch saved, and SP is as it will
 * be after that return, which on x86-64 is just above struct inactive_task_frame.
 *
 * ERR_UNSUPPORTED for a CPU other than x86-64, AArch64 and LoongArch.
 */
MUST_CHECK bool kernel_stacks_add(struct kernel_stacks *stacks, const struct registers *first,
				  struct error *err);

/* Takes each stack to its end. A corrupt stack or an unknown module is no failure. */
MUST_CHECK bool kernel_stacks_unwind(struct kernel_stacks *stacks, struct error *err);

/* After that: the bare frames of a stack, by which equal ones can be told. */
const struct backtrace *kernel_stacks_backtrace(const struct kernel_stacks *stacks, size_t number);

/* And this adds `results`, `end` and `end_detail` to `out`, as /unwind does. It asks nothing. */
MUST_CHECK bool kernel_stacks_describe(const struct kernel_stacks *stacks, size_t number,
				       cJSON *out, struct error *err);
