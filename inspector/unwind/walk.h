/* One stack that is being unwound. Its owner finds each step, and may take its time between them.
 */
#pragma once

#include "inspector/unwind/backtrace.h"
#include "inspector/unwind/step.h"

/* Set the first three fields and zero the rest. */
struct walk {
	const struct frame_abi *cpu;
	struct stack stack;
	uint64_t frame_limit;

	struct registers frame; /* the last of `trace` */
	struct backtrace trace;
	unsigned switches; /* to a lower stack */
};

/* A step from the walk's last frame. */
struct attempt {
	struct step step;
	enum step_outcome outcome;
	const char *method;
};

void walk_start(struct walk *walk, const struct registers *first);
void walk_fini(struct walk *walk);

/* Then walk_take() must not be called. Lack of memory ends it too: see array_check(). */
static inline bool walk_is_over(const struct walk *walk)
{
	return walk->trace.end || walk->trace.frames.failed;
}

/* Adds the caller, or ends the walk with the reason. */
void walk_take(struct walk *walk, const struct attempt *attempt);
