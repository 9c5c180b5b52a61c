/* The start of struct pt_regs is part of each CPU's ABI for ptrace, so no release changes it. */
#include "inspector/unwind/pt_regs.h"

enum {
	WORD = 8,
	WORDS_MAX = 37,
	PAGE = 4096,
	FRED_PADDING = 16, /* between a task's registers and the top of its stack */
};

enum mode {
	MODE_NONE, /* these are no registers */
	MODE_KERNEL,
	MODE_USER,
	MODE_BLANK, /* what a kernel thread has in their place */
};

/* RIP, CS, RFLAGS, RSP and SS. With FRED, the upper bits of the selectors hold other things. */
static enum mode x86_64_mode(const uint64_t *iret)
{
	uint16_t cs = (uint16_t)iret[1], ss = (uint16_t)iret[4];

	if (cs % 4 == 3)
		return ss % 4 == 3 ? MODE_USER : MODE_NONE;
	/* __KERNEL_CS, and its like under Xen. */
	return cs == 0x10 || cs == 0xe030 ? MODE_KERNEL : MODE_NONE;
}

/* PSTATE's mode is EL1 or EL2, on either stack pointer. */
static enum mode aarch64_mode(const uint64_t *words)
{
	unsigned mode = words[33] & 0x1e;

	return (mode == 4 || mode == 8) && is_kernel_address(words[31]) ? MODE_KERNEL : MODE_NONE;
}

/* PRMD holds the level of privilege. */
static enum mode loongarch_mode(const uint64_t *words)
{
	unsigned level = words[36] & 3;

	if (words[36] >> 8)
		return MODE_NONE;
	if (!words[1] && !words[3])
		return MODE_BLANK;
	return level == 3 ? MODE_USER : level == 0 ? MODE_KERNEL : MODE_NONE;
}

bool pt_regs_are_known(const struct frame_abi *cpu)
{
	return cpu->chain == CHAIN_X86_64 || cpu->chain == CHAIN_AARCH64 ||
	       cpu->chain == CHAIN_LOONGARCH;
}

static enum step_outcome read_words(struct step *step, uint64_t address, unsigned count,
				    uint64_t *words)
{
	enum step_outcome outcome = STEP_DONE;

	for (uint64_t i = 0; i < count && !outcome; i++)
		outcome = step_read(step, address + i * WORD, &words[i]);
	return outcome;
}

static enum step_outcome resume(struct step *step, uint64_t address, enum mode mode, uint64_t pc,
				uint64_t sp)
{
	step->culprit = mode == MODE_USER ? pc : address;
	if (mode != MODE_KERNEL)
		return mode == MODE_USER    ? STEP_USER_MODE
		       : mode == MODE_BLANK ? STEP_OUTERMOST
					    : STEP_CORRUPT;
	step->caller.pc = pc;
	step->caller.interrupted = true;
	step->caller.stack_floor = sp;
	register_set(&step->caller, step->cpu->sp, sp);
	return STEP_DONE;
}

enum step_outcome step_through_iret_frame(struct step *step, uint64_t address)
{
	uint64_t iret[5];
	enum step_outcome outcome = read_words(step, address, COUNT_OF(iret), iret);

	if (outcome)
		return outcome;
	for (unsigned number = 0; number < UNWIND_REGISTERS; number++)
		step_keep(step, number);
	return resume(step, address, x86_64_mode(iret), iret[0], iret[3]);
}

static enum step_outcome step_through_x86_64(struct step *step, uint64_t address)
{
	/* The DWARF numbers of the words. orig_ax and the CPU's own five follow. */
	static const uint8_t numbers[] = { 15, 14, 13, 12, 6, 3, 11, 10, 9, 8, 0, 2, 1, 4, 5 };
	uint64_t words[COUNT_OF(numbers) + 6];
	const uint64_t *iret = words + COUNT_OF(numbers) + 1;
	enum step_outcome outcome = read_words(step, address, COUNT_OF(words), words);

	if (outcome)
		return outcome;
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		register_set(&step->caller, numbers[i], words[i]);

	bool is_blank = !iret[0] && !iret[1] && -(address + sizeof words) % PAGE <= FRED_PADDING;
	return resume(step, address, is_blank ? MODE_BLANK : x86_64_mode(iret), iret[0], iret[3]);
}

enum step_outcome step_through_pt_regs(struct step *step, uint64_t address)
{
	bool is_aarch64 = step->cpu->chain == CHAIN_AARCH64;
	uint64_t words[WORDS_MAX];

	if (step->cpu->chain == CHAIN_X86_64)
		return step_through_x86_64(step, address);

	/* Both start with 32 registers, in the order of their DWARF numbers. */
	enum step_outcome outcome = read_words(step, address, WORDS_MAX, words);
	if (outcome)
		return outcome;
	for (unsigned number = 0; number < 32; number++)
		register_set(&step->caller, number, words[number]);
	return resume(step, address, is_aarch64 ? aarch64_mode(words) : loongarch_mode(words),
		      words[is_aarch64 ? 32 : 33], words[step->cpu->sp]);
}
