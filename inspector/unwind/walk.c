#include "inspector/unwind/walk.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
	SWITCHES_MAX = 16 /* more than the kinds of stack that a kernel has */
};

static void add_frame(struct walk *walk, const struct registers *frame, const char *method,
		      bool uncertain)
{
	walk->frame = *frame;
	array_push(&walk->trace.frames,
		   (struct unwound_frame){ frame->pc, frame->stack_floor, method, NULL,
					   frame->interrupted, frame->known[walk->cpu->sp],
					   uncertain });
}

void walk_start(struct walk *walk, const struct registers *first)
{
	add_frame(walk, first, "registers", false);
}

void walk_fini(struct walk *walk)
{
	array_fini(&walk->trace.frames);
}

/* Says why the walk ends, and is false. */
PRINTF_LIKE(3, 4)
static bool end(struct walk *walk, const char *reason, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(walk->trace.end_detail, sizeof walk->trace.end_detail, format, arguments);
	va_end(arguments);
	walk->trace.end = reason;
	return false;
}

static bool has_caller(struct walk *walk, const struct attempt *attempt)
{
	const char *method = attempt->method;
	uint64_t pc = walk->frame.pc, culprit = attempt->step.culprit;

	switch (attempt->outcome) {
	case STEP_DONE:
		break;
	case STEP_OUTERMOST:
		return end(walk, "outermost", "%s shows no caller", method);
	case STEP_USER_MODE:
		return end(walk, "outermost", "the rest is in user mode, at 0x%" PRIx64, culprit);
	case STEP_NO_RULE:
		if (strcmp(method, "orc") == 0)
			return end(walk, "no_rule", "orc has no rule for 0x%" PRIx64, pc);
		return end(walk, "no_rule", "no table covers 0x%" PRIx64 ", and %s leads nowhere",
			   pc, method);
	case STEP_STACK_CUT_OFF:
		return end(walk, "stack_cut_off",
			   "%s needs the word at 0x%" PRIx64 ", which is outside the memory given",
			   method, culprit);
	case STEP_REGISTER_MISSING:
		return end(walk, "register_missing",
			   "%s needs DWARF register %" PRIu64 ", whose value is unknown", method,
			   culprit);
	case STEP_GOES_DOWN:
		return end(walk, "no_progress", "%s leads below SP, 0x%" PRIx64, method,
			   walk->frame.stack_floor);
	case STEP_BAD_RULE:
		return end(walk, "bad_rule",
			   "%s has a rule for 0x%" PRIx64 " that cannot be followed", method, pc);
	case STEP_CORRUPT:
		return end(walk, "corrupt",
			   "%s expects saved registers at 0x%" PRIx64 ", but those are none",
			   method, culprit);
	case STEP_NO_CODE:
		return end(walk, "corrupt", "the return address 0x%" PRIx64 " is not in code", pc);
	case STEP_TRAMPOLINE:
		return end(walk, "trampoline",
			   "a tracer has replaced a return address with 0x%" PRIx64
			   ", and keeps the real one outside the stack",
			   pc);
	}
	return true;
}

static bool has_passed(const struct walk *walk, const struct registers *caller)
{
	ARRAY_FOREACH(frame, &walk->trace.frames)
		if (frame->sp == caller->stack_floor && frame->pc == caller->pc)
			return true;
	return false;
}

static bool makes_progress(struct walk *walk, const struct attempt *attempt)
{
	const struct registers *frame = &walk->frame, *caller = &attempt->step.caller;

	if ((attempt->step.in_kernel || caller->interrupted) &&
	    is_on_lower_stack(frame, caller->stack_floor))
		return (!has_passed(walk, caller) && walk->switches++ < SWITCHES_MAX) ||
		       end(walk, "no_progress", "%s leads in a circle of stacks, to 0x%" PRIx64,
			   attempt->method, caller->stack_floor);
	/* Only a function that was interrupted can be without a frame. */
	return caller->stack_floor > frame->stack_floor ||
	       (caller->stack_floor == frame->stack_floor && frame->interrupted &&
		!caller->interrupted) ||
	       end(walk, "no_progress",
		   "%s takes SP from 0x%" PRIx64 " to 0x%" PRIx64 ", but it must rise",
		   attempt->method, frame->stack_floor, caller->stack_floor);
}

void walk_take(struct walk *walk, const struct attempt *attempt)
{
	const struct step *step = &attempt->step;

	if (!has_caller(walk, attempt) || !makes_progress(walk, attempt))
		return;
	if (!step->caller.pc && !step->caller.interrupted)
		end(walk, step->in_kernel ? "corrupt" : "outermost", "the return address is 0");
	else if (walk->trace.frames.count >= walk->frame_limit)
		end(walk, "frame_limit", "--max-frames is %" PRIu64, walk->frame_limit);
	else
		add_frame(walk, &step->caller, attempt->method, step->uncertain);
}
