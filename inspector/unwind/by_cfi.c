#include "inspector/unwind/expression.h"

enum rule_kind {
	RULE_UNDEFINED,
	RULE_UNCHANGED,
	RULE_COMPUTED,
};

struct rule {
	enum rule_kind kind;
	struct expression_result result;
};

static enum step_outcome evaluate(struct step *step, Dwarf_Frame *row, int number, uint64_t cfa,
				  struct rule *rule)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(row, number, room, &ops, &count) != 0)
		return STEP_BAD_RULE;
	rule->kind = count ? RULE_COMPUTED : ops ? RULE_UNDEFINED : RULE_UNCHANGED;
	return count ? expression_evaluate(step, ops, count, &cfa, &rule->result) : STEP_DONE;
}

/*
 * libdw calls a register undefined if neither the file nor its own list of callee-saved ones, which
 * lacks x86-64's rbx, mentions it. Keeping its value is harmless: no caller's rule uses a dead one.
 */
static void restore_registers(struct step *step, Dwarf_Frame *row, uint64_t cfa)
{
	for (unsigned number = 0; number < UNWIND_REGISTERS; number++) {
		struct rule rule;

		if (evaluate(step, row, (int)number, cfa, &rule))
			continue;
		if (rule.kind != RULE_COMPUTED)
			step_keep(step, number);
		else if (rule.result.is_value)
			register_set(&step->caller, number, rule.result.value);
		else
			step_restore(step, number, rule.result.value);
	}
}

static enum step_outcome find_return_address(struct step *step, Dwarf_Frame *row, int column,
					     uint64_t cfa, uint64_t *pc)
{
	const struct frame_abi *cpu = step->cpu;
	struct rule rule;
	enum step_outcome outcome = evaluate(step, row, column, cfa, &rule);

	if (outcome)
		return outcome;
	if (rule.kind == RULE_COMPUTED) {
		*pc = rule.result.value;
		return rule.result.is_value ? STEP_DONE : step_read(step, *pc, pc);
	}
	/* In any other column, "undefined" may be just libdw's default. */
	if (rule.kind == RULE_UNDEFINED && column == cpu->return_column)
		return STEP_OUTERMOST;
	return step_register(step, cpu->link_has_alias ? cpu->link : (unsigned)column, pc);
}

enum step_outcome step_by_cfi(struct step *step, Dwarf_CFI *cfi, uint64_t address)
{
	AUTO_FREE Dwarf_Frame *row = NULL;
	struct expression_result cfa;
	enum step_outcome outcome;
	Dwarf_Op *ops;
	size_t count;
	uint64_t pc;

	if (!cfi || dwarf_cfi_addrframe(cfi, address, &row) != 0)
		return STEP_NO_RULE;

	int column = dwarf_frame_info(row, NULL, NULL, &step->caller.interrupted);
	if (column < 0 || dwarf_frame_cfa(row, &ops, &count) != 0 || !count)
		return STEP_BAD_RULE;
	if ((outcome = expression_evaluate(step, ops, count, NULL, &cfa)) ||
	    (outcome = find_return_address(step, row, column, cfa.value, &pc)))
		return outcome;
	restore_registers(step, row, cfa.value);
	/* The call overwrote what the caller had there. */
	if (column < UNWIND_REGISTERS)
		step->caller.known[column] = false;

	/* A signal frame may say where the kernel saved SP. */
	uint64_t sp = step->caller.values[step->cpu->sp];
	if (!step->caller.interrupted || !step->caller.known[step->cpu->sp] ||
	    sp == step->frame->stack_floor)
		sp = cfa.value - step->cpu->cfa_bias;
	return step_return(step, pc, sp);
}
