/*
 * ppc64 without CFI. The word at SP is the back chain, the caller's SP, and a function saves its
 * return address 16 bytes into its *caller's* frame.
 *
 * That settles every frame that is in a call. An interrupted one may have no frame, or a return
 * address that is still in the link register, and only its code can tell. Reading straight from the
 * entry to the pc would be misled by early returns and by prologues that only some paths run, so we
 * follow the branches. Any path will do: compilers make the paths that meet agree on the frame.
 */
#include "inspector/unwind/step.h"

enum {
	LINK_SLOT = 16,
	INSTRUCTIONS_MAX = 1 << 18,
	EPILOGUE_MAX = 64, /* instructions */
	NO_COPY = 32,
	/* Primary opcodes. */
	OP_ADDI = 14,
	OP_BRANCH_CONDITIONAL = 16,
	OP_BRANCH = 18,
	OP_BRANCH_REGISTER = 19,
};

#define BLR UINT32_C(0x4e800020)
#define LD_SP_FROM_CHAIN UINT32_C(0xe8210000)

enum link_place {
	IN_LINK_REGISTER,
	IN_COPY, /* the code has used the link register to learn its own address */
	SAVED,
	SAVED_BY_HELPER, /* such as _savegpr0_31; unless it was _mcount, and `mflr` comes again */
};

/* What holds before the instruction at `index` runs. */
struct state {
	uint32_t index;
	uint8_t link; /* enum link_place */
	uint8_t copy; /* the register that `mflr` wrote */
	bool has_frame;
};
DEFINE_ARRAY(state);

struct code {
	const uint8_t *bytes;
	uint32_t count;
	bool big_endian;
};

static uint32_t fetch(const struct code *code, uint32_t index)
{
	return (uint32_t)load_uint(code->bytes + 4 * (size_t)index, 4, code->big_endian);
}

static unsigned opcode(uint32_t word)
{
	return word >> 26;
}

static unsigned first_register(uint32_t word)
{
	return word >> 21 & 31;
}

static bool is_branch(uint32_t word)
{
	return opcode(word) == OP_BRANCH || opcode(word) == OP_BRANCH_CONDITIONAL ||
	       (word & 0xfc0003fe) == 0x4c000020; /* bclr or bcctr */
}

static bool pushes_frame(uint32_t word)
{
	return (word & 0xffff0003) == 0xf8210001 || /* stdu r1,N(r1) */
	       (word & 0xffff07ff) == 0x7c21016a;   /* stdux r1,r1,rN */
}

static bool sets_sp(uint32_t word)
{
	return word == LD_SP_FROM_CHAIN || (opcode(word) == OP_ADDI && first_register(word) == 1) ||
	       (word & 0xfc1f07ff) == 0x7c010378 || /* mr r1,rN */
	       (word & 0xffe007ff) == 0x7c200214;   /* add r1,rN,rM */
}

/* Setting SP from another register may only free an array; before a return it is an epilogue. */
static bool pops_frame(const struct code *code, uint32_t index)
{
	uint32_t word = fetch(code, index);

	if (word == LD_SP_FROM_CHAIN || (word & 0xffff8000) == 0x38210000) /* addi r1,r1,+N */
		return true;
	if (!sets_sp(word))
		return false;
	for (uint32_t i = index + 1; i < code->count && i - index < EPILOGUE_MAX; i++)
		if (is_branch(word = fetch(code, i)) || sets_sp(word))
			return word == BLR;
	return false;
}

static void execute(const struct code *code, struct state *state)
{
	uint32_t word = fetch(code, state->index);
	bool unsaved = state->link == IN_LINK_REGISTER || state->link == IN_COPY;

	if ((word & 0xfc1fffff) == 0x7c0802a6) { /* mflr */
		if (state->link == IN_LINK_REGISTER || state->link == SAVED_BY_HELPER) {
			state->link = IN_LINK_REGISTER;
			state->copy = (uint8_t)first_register(word);
		}
	} else if ((word & 0xfc1fffff) == 0x7c0803a6) { /* mtlr */
		state->link = IN_LINK_REGISTER;
		state->copy = NO_COPY;
	} else if ((word & 0xfc000003) == 0xf8000000) { /* std */
		if (unsaved && first_register(word) == state->copy)
			state->link = SAVED;
	} else if (is_branch(word)) {
		if (word & 1 && unsaved)
			state->link = opcode(word) == OP_BRANCH ? SAVED_BY_HELPER : IN_COPY;
	} else if (pushes_frame(word)) {
		state->has_frame = true;
	} else if (pops_frame(code, state->index)) {
		state->has_frame = false;
	}
}

/* Adds the branch's target to `pending`, and says whether the next instruction can follow. */
static bool branch(uint32_t word, struct state state, struct state_array *pending)
{
	bool always = opcode(word) == OP_BRANCH || (first_register(word) & 0x14) == 0x14;
	bool absolute = word & 2, call = word & 1;

	if (opcode(word) != OP_BRANCH_REGISTER && !absolute && !call) {
		state.index +=
			(uint32_t)(sign_extend(word, opcode(word) == OP_BRANCH ? 26 : 16) / 4);
		array_push(pending, state);
	}
	return call || !always;
}

/* Each instruction is visited once. False if no path reaches `goal`. */
static bool trace(const struct code *code, uint32_t goal, struct state *state)
{
	AUTO_FREE bool *seen = calloc(code->count, sizeof *seen);
	AUTO_ARRAY struct state_array pending = { 0 };
	struct state at_switch = { .index = UINT32_MAX };

	array_push(&pending, (struct state){ .copy = NO_COPY });
	while (seen && pending.count) {
		*state = pending.items[--pending.count];
		for (; state->index < code->count && !seen[state->index]; state->index++) {
			uint32_t word = fetch(code, state->index);

			if (state->index == goal)
				return true;
			seen[state->index] = true;
			execute(code, state);
			/* bctr: a switch, whose cases we cannot follow, or a tail call. */
			if (word == 0x4e800420 && !at_switch.has_frame)
				at_switch = *state;
			if (is_branch(word) && !branch(word, *state, &pending))
				break;
		}
	}
	*state = at_switch;
	return false;
}

/* Without the code, only a link register that leads elsewhere hints at a leaf. */
static struct state guess(const struct step *step)
{
	uint64_t chain, saved = 0;

	if (stack_read(step->stack, step->frame->stack_floor, &chain))
		stack_read(step->stack, chain + LINK_SLOT, &saved);
	if (step_link_is_unsaved(step, saved))
		return (struct state){ .link = IN_LINK_REGISTER };
	return (struct state){ .link = SAVED, .has_frame = true };
}

static struct state state_at_pc(struct step *step)
{
	const struct function_code *function = &step->function;
	struct code code = { function->bytes, (uint32_t)(function->size / 4),
			     step->stack->big_endian };
	struct state state = { .index = UINT32_MAX };

	if (!step->frame->interrupted)
		return (struct state){ .link = SAVED, .has_frame = true };
	step->uncertain =
		!code.bytes || !code.count || function->size / 4 > INSTRUCTIONS_MAX ||
		!trace(&code, (uint32_t)((step->frame->pc - function->start) / 4), &state);
	return state.index == UINT32_MAX ? guess(step) : state;
}

enum step_outcome step_ppc64_back_chain(struct step *step)
{
	struct state state = state_at_pc(step);
	uint64_t sp = step->frame->stack_floor, pc;
	enum step_outcome outcome = state.has_frame ? step_read(step, sp, &sp) : STEP_DONE;

	if (outcome)
		return outcome;
	if (!sp)
		return STEP_OUTERMOST;
	if (state.link == IN_LINK_REGISTER)
		outcome = step_register(step, step->cpu->link, &pc);
	else if (state.link == IN_COPY && state.copy != NO_COPY)
		outcome = step_register(step, state.copy, &pc);
	else
		outcome = step_read(step, sp + LINK_SLOT, &pc);
	return outcome ? outcome : step_return(step, pc, sp);
}
