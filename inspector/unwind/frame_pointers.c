/*
 * The fallbacks that follow a chain of saved pointers. An interrupted function may not have joined
 * the chain: following it from there would skip the caller.
 */
#include "inspector/unwind/step.h"

/* A saved frame pointer, and the return address after it. */
struct record {
	uint64_t address, fp, pc;
};

/* The record lies `below` words under the frame pointer. */
static enum step_outcome read_record(struct step *step, unsigned below, struct record *record)
{
	uint64_t word = step->stack->word_size, fp;
	enum step_outcome outcome = step_register(step, step->cpu->fp, &fp);

	*record = (struct record){ 0 };
	if (outcome)
		return outcome;
	if (!fp)
		return STEP_OUTERMOST;
	record->address = fp - below * word;
	/* Code without frame pointers keeps anything in that register. */
	if (fp % word)
		return STEP_NO_RULE;
	if (fp < step->frame->stack_floor &&
	    !(step->in_kernel && is_on_lower_stack(step->frame, fp)))
		return STEP_GOES_DOWN;
	if ((outcome = step_read(step, record->address + word, &record->pc)))
		return outcome;
	return step_read(step, record->address, &record->fp);
}

static enum step_outcome follow_record(struct step *step, const struct record *record)
{
	register_set(&step->caller, step->cpu->fp, record->fp);
	return step_return(step, record->pc, record->address + 2 * step->stack->word_size);
}

/* For a function that is not in the chain. It may still have moved SP. */
static enum step_outcome return_by_link(struct step *step)
{
	step_keep(step, step->cpu->fp);
	step_return(step, step->frame->values[step->cpu->link], step->frame->stack_floor);
	step->caller.known[step->cpu->sp] = false;
	return STEP_DONE;
}

static bool cannot_judge_link(const struct step *step)
{
	return step->frame->interrupted &&
	       (!step->function.size || !register_known(step->frame, step->cpu->link));
}

enum step_outcome step_aarch64_frame_pointer(struct step *step)
{
	struct record record;
	enum step_outcome outcome = read_record(step, 0, &record);

	if (step_link_is_unsaved(step, record.pc))
		return return_by_link(step);
	if (outcome)
		return outcome;
	step->uncertain = cannot_judge_link(step);
	follow_record(step, &record);
	/* The record can be anywhere in its frame. */
	step->caller.known[step->cpu->sp] = false;
	return STEP_DONE;
}

enum step_outcome step_riscv_frame_pointer(struct step *step)
{
	struct record record;
	enum step_outcome outcome = read_record(step, 2, &record);
	uint64_t word = step->stack->word_size, fp = record.address + 2 * word, unused;

	/* In a leaf, GCC saves only the frame pointer, where the return address would be. */
	if (step->frame->interrupted && record.pc > fp &&
	    !step->is_placed(step->context, record.pc - 1) &&
	    stack_read(step->stack, record.pc - word, &unused)) {
		record.fp = record.pc;
		outcome = step_register(step, step->cpu->link, &record.pc);
	} else if (step_link_is_unsaved(step, record.pc)) {
		return return_by_link(step);
	}
	step->uncertain = cannot_judge_link(step);
	return outcome ? outcome : follow_record(step, &record);
}

static bool code_is(const struct function_code *function, uint64_t offset, struct bytes code)
{
	return function->bytes && offset < function->size &&
	       bytes_start_with(BYTES(function->bytes + offset, function->size - offset), code);
}

/* Where the function's `push %rbp; mov %rsp,%rbp` would be. */
static uint64_t x86_64_prologue(const struct function_code *function)
{
	uint64_t offset = 0;

	if (code_is(function, offset, BYTES_LITERAL("\xf3\x0f\x1e\xfa"))) /* endbr64 */
		offset += 4;
	if (code_is(function, offset, BYTES_LITERAL("\xe8"))) /* call __fentry__ */
		offset += 5;
	return offset;
}

enum step_outcome step_x86_64_frame_pointer(struct step *step)
{
	const struct function_code *function = &step->function;
	uint64_t offset = step->frame->pc - function->start, prologue = x86_64_prologue(function);
	bool chains = code_is(function, prologue, BYTES_LITERAL("\x55\x48\x89\xe5"));
	bool at_edge =
		offset <= prologue + chains || code_is(function, offset, BYTES_LITERAL("\xc3"));
	enum step_outcome outcome;
	struct record record;

	if (step->frame->interrupted && function->size && at_edge) {
		uint64_t slot =
			step->frame->stack_floor + (offset == prologue + 1 && chains ? 8 : 0);

		step_keep(step, step->cpu->fp);
		outcome = step_read(step, slot, &record.pc);
		return outcome ? outcome : step_return(step, record.pc, slot + 8);
	}
	/* After what looks like `pop %rbp`, a tail call or a jump to a return thunk may follow. */
	step->uncertain = step->frame->interrupted &&
			  (!chains || code_is(function, offset - 1, BYTES_LITERAL("\x5d")));
	outcome = read_record(step, 0, &record);
	return outcome ? outcome : follow_record(step, &record);
}

/*
 * Only code built with -mbackchain has a chain, and -mpacked-stack, as in the kernel, moves it. So
 * a layout counts only if it leads up the stack and into a file.
 */
enum step_outcome step_s390x_back_chain(struct step *step)
{
	static const struct {
		uint8_t chain, link;
	} layouts[] = { { 0, 112 }, { 152, 136 } };
	uint64_t sp = step->frame->stack_floor, caller_sp = 0, pc = 0;
	bool found = false;

	for (size_t i = 0; i < COUNT_OF(layouts) && !found; i++)
		found = stack_read(step->stack, sp + layouts[i].chain, &caller_sp) &&
			caller_sp > sp &&
			stack_read(step->stack, caller_sp + layouts[i].link, &pc) &&
			step->is_placed(step->context, pc - 1);
	if (step_link_is_unsaved(step, pc)) {
		step->uncertain = true; /* of whether it has a frame */
		return step_return(step, step->frame->values[step->cpu->link], sp);
	}
	step->uncertain = cannot_judge_link(step);
	return found ? step_return(step, pc, caller_sp) : STEP_NO_RULE;
}
