#include "inspector/unwind/expression.h"

#include <dwarf.h>

enum {
	DEPTH_MAX = 32,
	OPERATIONS_MAX = 256,
};

/* Failure is sticky. */
struct machine {
	struct step *step;
	uint64_t values[DEPTH_MAX];
	size_t depth;
	enum step_outcome outcome;
};

static void note(struct machine *m, enum step_outcome outcome)
{
	if (!m->outcome)
		m->outcome = outcome;
}

static void push(struct machine *m, uint64_t value)
{
	if (m->depth == DEPTH_MAX)
		note(m, STEP_BAD_RULE);
	else
		m->values[m->depth++] = value;
}

static uint64_t peek(struct machine *m, uint64_t below)
{
	if (below < m->depth)
		return m->values[m->depth - 1 - below];
	note(m, STEP_BAD_RULE);
	return 0;
}

static uint64_t pop(struct machine *m)
{
	uint64_t value = peek(m, 0);

	m->depth -= m->depth > 0;
	return value;
}

static void push_register(struct machine *m, uint64_t number, uint64_t offset)
{
	uint64_t value = m->step->frame->pc;

	/* The rule for a PLT entry depends on the pc. */
	if (m->step->cpu->link != NO_REGISTER || number != m->step->cpu->return_column)
		note(m, step_register(m->step, number, &value));
	push(m, value + offset);
}

static bool combine(uint8_t atom, uint64_t a, uint64_t b, uint64_t *result)
{
	switch (atom) {
	case DW_OP_and:
		*result = a & b;
		return true;
	case DW_OP_or:
		*result = a | b;
		return true;
	case DW_OP_xor:
		*result = a ^ b;
		return true;
	case DW_OP_plus:
		*result = a + b;
		return true;
	case DW_OP_minus:
		*result = a - b;
		return true;
	case DW_OP_mul:
		*result = a * b;
		return true;
	case DW_OP_shl:
		*result = b < 64 ? a << b : 0;
		return true;
	case DW_OP_shr:
		*result = b < 64 ? a >> b : 0;
		return true;
	case DW_OP_shra:
		*result = (uint64_t)((int64_t)a >> (b < 64 ? b : 63));
		return true;
	case DW_OP_eq:
		*result = a == b;
		return true;
	case DW_OP_ne:
		*result = a != b;
		return true;
	case DW_OP_lt:
		*result = (int64_t)a < (int64_t)b;
		return true;
	case DW_OP_le:
		*result = (int64_t)a <= (int64_t)b;
		return true;
	case DW_OP_gt:
		*result = (int64_t)a > (int64_t)b;
		return true;
	case DW_OP_ge:
		*result = (int64_t)a >= (int64_t)b;
		return true;
	default:
		return false;
	}
}

static void execute(struct machine *m, const Dwarf_Op *op)
{
	uint64_t top, value = 0;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		push(m, op->atom - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_consts:
		push(m, op->number);
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_register(m, op->atom - DW_OP_breg0, op->number);
		break;
	case DW_OP_bregx:
		push_register(m, op->number, op->number2);
		break;
	case DW_OP_plus_uconst:
		push(m, pop(m) + op->number);
		break;
	case DW_OP_neg:
		push(m, -pop(m));
		break;
	case DW_OP_not:
		push(m, ~pop(m));
		break;
	case DW_OP_deref:
		top = pop(m);
		note(m, step_read(m->step, top, &value));
		push(m, value);
		break;
	case DW_OP_dup:
	case DW_OP_over:
	case DW_OP_pick:
		push(m, peek(m, op->atom == DW_OP_pick ? op->number : op->atom == DW_OP_over));
		break;
	case DW_OP_swap:
		top = pop(m);
		value = pop(m);
		push(m, top);
		push(m, value);
		break;
	case DW_OP_drop:
		pop(m);
		break;
	case DW_OP_nop:
		break;
	default:
		top = pop(m);
		if (!combine(op->atom, pop(m), top, &value))
			note(m, STEP_BAD_RULE);
		push(m, value);
	}
}

enum step_outcome expression_evaluate(struct step *step, const Dwarf_Op *ops, size_t count,
				      const uint64_t *cfa, struct expression_result *result)
{
	struct machine m = { step, .outcome = count > OPERATIONS_MAX ? STEP_BAD_RULE : STEP_DONE };

	*result = (struct expression_result){ 0 };
	for (const Dwarf_Op *op = ops; op < ops + count && !m.outcome; op++) {
		if (op->atom == DW_OP_call_frame_cfa && cfa) {
			push(&m, *cfa);
		} else if (op->atom == DW_OP_stack_value) {
			result->is_value = true;
		} else if (op->atom == DW_OP_regx) { /* libdw's form for DW_CFA_register */
			push_register(&m, op->number, 0);
			result->is_value = true;
		} else {
			execute(&m, op);
		}
	}
	result->value = pop(&m);
	return m.outcome;
}
