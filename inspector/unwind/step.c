#include "inspector/unwind/step.h"

bool stack_read(const struct stack *stack, uint64_t address, uint64_t *value)
{
	uint8_t word[sizeof *value];

	if (!stack->memory->read(stack->memory, address, word, stack->word_size))
		return false;
	*value = load_uint(word, stack->word_size, stack->big_endian);
	return true;
}

enum step_outcome step_register(struct step *step, uint64_t number, uint64_t *value)
{
	step->culprit = number;
	if (!register_known(step->frame, number))
		return STEP_REGISTER_MISSING;
	*value = step->frame->values[number];
	return STEP_DONE;
}

enum step_outcome step_read(struct step *step, uint64_t address, uint64_t *value)
{
	step->culprit = address;
	return stack_read(step->stack, address, value) ? STEP_DONE : STEP_STACK_CUT_OFF;
}

void step_keep(struct step *step, unsigned number)
{
	if (register_known(step->frame, number))
		register_set(&step->caller, number, step->frame->values[number]);
}

void step_restore(struct step *step, unsigned number, uint64_t address)
{
	uint64_t value;

	if (stack_read(step->stack, address, &value))
		register_set(&step->caller, number, value);
	/* Compilers leave the rule in force after the epilogue has popped the register. */
	else if (address < step->frame->stack_floor && !step->cpu->saves_below_sp)
		step_keep(step, number);
}

/*
 * An authentication code fills the bits above the address, but for bit 55, which tells the kernel's
 * half from the user's. How wide addresses are is the kernel's choice, so take the widest that
 * leads to a file.
 */
static uint64_t strip_signature(const struct step *step, uint64_t address)
{
	static const uint8_t widths[] = { 52, 48, 47, 42, 39, 36, /* failing all: */ 48 };
	uint64_t stripped = address;

	for (size_t i = 0; i < COUNT_OF(widths); i++) {
		uint64_t code = UINT64_MAX << (step->address_width ?: widths[i]);

		stripped = address >> 55 & 1 ? address | code : address & ~code;
		if (step->is_placed(step->context, stripped - 1))
			break;
	}
	return stripped;
}

enum step_outcome step_return(struct step *step, uint64_t pc, uint64_t sp)
{
	step->caller.pc = step->cpu->signs_returns ? strip_signature(step, pc) : pc;
	step->caller.stack_floor = sp;
	register_set(&step->caller, step->cpu->sp, sp);
	return STEP_DONE;
}

/* Once a function has made a call, the link register points back into that function. */
bool step_link_is_unsaved(const struct step *step, uint64_t saved)
{
	const struct frame_abi *cpu = step->cpu;

	if (!step->frame->interrupted || !step->function.size ||
	    !register_known(step->frame, cpu->link))
		return false;

	uint64_t link = step->frame->values[cpu->link];
	if (cpu->signs_returns) {
		link = strip_signature(step, link);
		saved = strip_signature(step, saved);
	}
	return link != saved && link - 1 - step->function.start >= step->function.size &&
	       step->is_placed(step->context, link - 1);
}
