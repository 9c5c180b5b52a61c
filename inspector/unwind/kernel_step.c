/*
 * Nothing here takes a zero for the end of a stack, as a user's chain of frames may: a stack that
 * is overwritten, or whose pages a dump left out, would then seem whole.
 */
#include "inspector/unwind/kernel_step.h"

#include "inspector/unwind/pt_regs.h"

enum {
	WORD = 8,
	NULL_PAGE_SIZE = 4096,
	STACK_SIZE_MIN = 16 << 10,

	/* Where AArch64's struct pt_regs has its frame record, and where it has since 6.13. */
	AARCH64_RECORD = 304,
	AARCH64_TYPED_RECORD = 296,
	RECORD_TYPE_FINAL = 1,
	RECORD_TYPE_PT_REGS = 2,

	LOONGARCH_PT_REGS_SIZE = 320,
	LOONGARCH_IRQ_STACK_GAP = 16, /* above its first SP */
};

static enum step_outcome evaluate(struct step *step, const struct rule_value *value, uint64_t cfa,
				  uint64_t *result)
{
	enum step_outcome outcome = STEP_DONE;

	*result = cfa;
	if (value->base != BASE_CFA && (outcome = step_register(step, value->base, result)))
		return outcome;
	*result += (uint64_t)value->offset;
	return value->indirect ? step_read(step, *result, result) : outcome;
}

static void restore_fp(struct step *step, const struct rule_value *value, uint64_t cfa)
{
	struct rule_value place = { value->base, false, value->offset };
	uint64_t found;

	step->caller.known[step->cpu->fp] = false;
	if (value->base == BASE_UNCHANGED)
		step_keep(step, step->cpu->fp);
	else if (evaluate(step, &place, cfa, &found))
		return;
	else if (value->indirect)
		step_restore(step, step->cpu->fp, found);
	else
		register_set(&step->caller, step->cpu->fp, found);
}

static enum step_outcome follow_rule(struct step *step, const struct kernel_rule *rule)
{
	enum step_outcome outcome;
	uint64_t cfa, pc;

	if (rule->cfa.base >= BASE_CFA)
		return STEP_BAD_RULE;
	if ((outcome = evaluate(step, &rule->cfa, 0, &cfa)))
		return outcome;
	cfa += (uint64_t)rule->cfa_addend;
	if (rule->kind == FRAME_REGISTERS)
		outcome = step_through_pt_regs(step, cfa);
	else if (rule->kind == FRAME_IRET)
		outcome = step_through_iret_frame(step, cfa);
	else if (!(outcome = rule->ra.base == BASE_UNCHANGED
				     ? step_register(step, step->cpu->link, &pc)
				     : evaluate(step, &rule->ra, cfa, &pc)))
		step_return(step, pc, cfa);
	if (outcome)
		return outcome;
	if (rule->kind == FRAME_CALL || rule->fp.base != BASE_UNCHANGED)
		restore_fp(step, &rule->fp, cfa);
	step->caller.interrupted = rule->signal;
	return STEP_DONE;
}

/* Undoes what an attempt that came to nothing has left in the results. */
static void start_over(struct step *step)
{
	step->caller = (struct registers){ 0 };
	step->uncertain = false;
}

/* A kernel built with frame pointers marks saved registers by an odd one. */
static enum step_outcome x86_64_without_rule(struct step *step, const struct kernel_site *site)
{
	uint64_t fp;
	enum step_outcome outcome = step_register(step, step->cpu->fp, &fp);

	if (!outcome && site->is_placed && fp % WORD == 1)
		return step_through_pt_regs(step, fp - 1);
	if (!outcome && !fp && site->role == CODE_USER_ENTRY)
		return STEP_OUTERMOST;
	/* The code that BPF makes keeps a frame pointer. That of an unknown module may not. */
	if (!outcome && !site->is_placed && fp - step->frame->stack_floor >= STACK_SIZE_MIN)
		return STEP_NO_RULE;
	outcome = step_x86_64_frame_pointer(step);
	step->uncertain |= !site->is_placed;
	return outcome == STEP_OUTERMOST ? STEP_NO_RULE : outcome;
}

/*
 * The entry code joins struct pt_regs to the chain by a record within it. Until 6.13 that repeats
 * the saved FP and pc; since then it is zero, and a type follows. A stack's last record is zero
 * too.
 */
static enum step_outcome aarch64_entry_record(struct step *step, const struct kernel_site *site)
{
	const struct registers *saved = &step->caller;
	uint64_t fp = step->frame->values[step->cpu->fp], next, pc, type = 0;

	if (!step->frame->known[step->cpu->fp] || !stack_read(step->stack, fp, &next) ||
	    !stack_read(step->stack, fp + WORD, &pc))
		return STEP_NO_RULE;
	if (!next && !pc) {
		stack_read(step->stack, fp + 2 * (uint64_t)WORD, &type);
		if (site->role == CODE_USER_ENTRY ||
		    (type == RECORD_TYPE_FINAL && site->role != CODE_KERNEL_ENTRY))
			return STEP_OUTERMOST;
		if (type == RECORD_TYPE_PT_REGS)
			return step_through_pt_regs(step, fp - AARCH64_TYPED_RECORD);
	}
	if (step_through_pt_regs(step, fp - AARCH64_RECORD) == STEP_DONE && saved->pc == pc &&
	    saved->values[step->cpu->fp] == next)
		return STEP_DONE;
	start_over(step);
	return STEP_NO_RULE;
}

static enum step_outcome aarch64_without_rule(struct step *step, const struct kernel_site *site,
					      const char **method)
{
	enum step_outcome outcome = STEP_NO_RULE;
	bool is_entry = site->role == CODE_USER_ENTRY || site->role == CODE_KERNEL_ENTRY;

	/* An interrupted function may not have made its record yet, and see its caller's. */
	if (!site->rule.kind && (!step->frame->interrupted || is_entry))
		outcome = aarch64_entry_record(step, site);
	if (outcome != STEP_NO_RULE) {
		*method = "pt_regs";
		return outcome;
	}
	outcome = step_aarch64_frame_pointer(step);
	if (outcome == STEP_OUTERMOST)
		return site->role == CODE_USER_ENTRY ? STEP_OUTERMOST : STEP_NO_RULE;
	/* The registers are not saved yet, or not where they should be: then the record has the pc.
	 */
	if (site->role == CODE_KERNEL_ENTRY && step->caller.pc) {
		step->uncertain = true;
		step->caller.interrupted = !step->frame->interrupted;
	}
	return outcome;
}

/* Whether the struct pt_regs at `address` lies just below the SP in it, or is a user's. */
static enum step_outcome loongarch_try_pt_regs(struct step *step, uint64_t address)
{
	enum step_outcome outcome = step_through_pt_regs(step, address);

	if ((outcome == STEP_USER_MODE && !step->caller.values[0] &&
	     !is_kernel_address(step->culprit)) ||
	    (outcome == STEP_DONE && step->caller.stack_floor == address + LOONGARCH_PT_REGS_SIZE))
		return outcome;
	start_over(step);
	return STEP_NO_RULE;
}

/* do_vint() moves SP behind ORC's back, and leaves the address of the registers there. */
static enum step_outcome loongarch_leave_irq_stack(struct step *step)
{
	uint64_t sp = step->frame->stack_floor, saved;

	if ((sp + LOONGARCH_IRQ_STACK_GAP) % STACK_SIZE_MIN || !stack_read(step->stack, sp, &saved))
		return STEP_NO_RULE;
	return step_through_pt_regs(step, saved);
}

static enum step_outcome without_rule(struct step *step, const struct kernel_site *site,
				      const char **method)
{
	enum step_outcome outcome;

	*method = "frame_pointer";
	if (step->cpu->chain == CHAIN_AARCH64)
		return aarch64_without_rule(step, site, method);
	if (step->cpu->chain == CHAIN_X86_64) {
		outcome = x86_64_without_rule(step, site);
		if (step->caller.interrupted || outcome == STEP_USER_MODE)
			*method = "pt_regs";
		return outcome;
	}
	/* LoongArch runs copies of its handlers, which are in no file's code. */
	*method = "pt_regs";
	return step->frame->interrupted ? STEP_NO_RULE
					: loongarch_try_pt_regs(step, step->frame->stack_floor);
}

/* After a call to what is no code, all is as at the start of a function. */
static enum step_outcome undo_call(struct step *step)
{
	const struct frame_abi *cpu = step->cpu;
	struct kernel_rule rule = { .kind = FRAME_CALL,
				    .cfa = { cpu->sp },
				    .fp = { BASE_UNCHANGED },
				    .ra = { BASE_UNCHANGED } };

	if (cpu->link == NO_REGISTER) {
		rule.cfa.offset = WORD;
		rule.ra = (struct rule_value){ BASE_CFA, true, -WORD };
	}
	/* A smashed return address leads to such a place too. */
	step->uncertain = step->frame->pc >= NULL_PAGE_SIZE;
	return follow_rule(step, &rule);
}

static enum step_outcome by_table(struct step *step, const struct kernel_site *site)
{
	enum step_outcome outcome;

	switch (site->rule.kind) {
	case FRAME_UNKNOWN:
		return site->role == CODE_STACK_BASE ? STEP_OUTERMOST : STEP_NO_RULE;
	case FRAME_OUTERMOST:
		return STEP_OUTERMOST;
	case FRAME_EMPTY:
		return !step->frame->interrupted || site->role == CODE_STACK_BASE ||
				       site->role == CODE_USER_ENTRY
			       ? STEP_OUTERMOST
			       : STEP_NO_RULE;
	case FRAME_CALL:
	case FRAME_REGISTERS:
	case FRAME_IRET:
		break;
	default:
		return STEP_BAD_RULE;
	}
	if (site->role == CODE_IRQ_SWITCH && step->cpu->chain == CHAIN_LOONGARCH &&
	    (outcome = loongarch_leave_irq_stack(step)) != STEP_NO_RULE)
		return outcome;
	return follow_rule(step, &site->rule);
}

static bool hides_caller(const struct kernel_site *site)
{
	enum frame_kind kind = site->rule.kind;

	return (site->role == CODE_FTRACE_RETURN || site->role == CODE_KRETPROBE_RETURN) &&
	       (site->is_planted || (kind != FRAME_CALL && kind != FRAME_REGISTERS));
}

static enum step_outcome find_caller(struct step *step, const struct kernel_site *site,
				     const char **method)
{
	const struct registers *frame = step->frame;
	bool has_chain = site->rule.table != TABLE_ORC && step->cpu->chain != CHAIN_LOONGARCH;
	bool is_outside = !site->is_placed && !is_kernel_address(frame->pc);

	*method = rule_table_name(site->rule.table) ?: "its symbol";
	step->culprit = frame->pc;
	if (is_outside && frame->interrupted && frame->pc >= NULL_PAGE_SIZE &&
	    !is_kernel_address(frame->stack_floor))
		return STEP_USER_MODE;
	if (frame->interrupted && (is_outside || site->role == CODE_DATA)) {
		*method = "bad_call";
		return undo_call(step);
	}
	if (is_outside || (site->role == CODE_DATA && step->cpu->chain != CHAIN_LOONGARCH))
		return STEP_NO_CODE;
	/* A chain goes on without the function that the trampoline stands for. */
	if (hides_caller(site))
		return has_chain ? without_rule(step, site, method) : STEP_TRAMPOLINE;

	enum step_outcome outcome = by_table(step, site);
	/* A frame record does not give SP, so after one the records go on. */
	if ((outcome == STEP_NO_RULE && site->rule.table != TABLE_ORC) ||
	    (outcome == STEP_REGISTER_MISSING && has_chain && !frame->known[step->cpu->sp]))
		return without_rule(step, site, method);
	return outcome;
}

static bool may_be_code(void *context, uint64_t address)
{
	return is_kernel_address(address);
}

/* All of a kernel's code and stacks lie under one width of address: the narrowest that fits. */
static unsigned address_width(const struct registers *frame)
{
	static const uint8_t widths[] = { 36, 39, 42, 47 };
	uint64_t known = is_kernel_address(frame->pc) ? frame->pc : frame->stack_floor;

	for (size_t i = 0; i < COUNT_OF(widths); i++)
		if (!(~known >> widths[i]))
			return widths[i];
	return 48;
}

void kernel_step(struct walk *walk, const struct kernel_site *site)
{
	struct unwound_frame *last = &walk->trace.frames.items[walk->trace.frames.count - 1];
	struct attempt attempt = { {
		.cpu = walk->cpu,
		.stack = &walk->stack,
		.frame = &walk->frame,
		.function = { site->function_start, site->function_size },
		.is_placed = may_be_code,
		.in_kernel = true,
		.address_width = address_width(&walk->frame),
	} };

	if (site->role == CODE_FTRACE_CALL || site->role == CODE_FTRACE_RETURN)
		last->trampoline = "ftrace";
	else if (site->role == CODE_KRETPROBE_RETURN)
		last->trampoline = "kretprobe";
	attempt.outcome = find_caller(&attempt.step, site, &attempt.method);
	walk_take(walk, &attempt);
}
