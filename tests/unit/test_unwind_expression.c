#include "tests/unit/unit.h"

#include <dwarf.h>

#include "inspector/unwind/expression.h"

enum {
	SP = 0x7000
};

static bool read_one_word(struct memory_reader *self, uint64_t address, void *out, size_t length)
{
	static const uint8_t word[8] = { 0x34, 0x12 };

	return range_fits(address - SP, length, sizeof word) &&
	       memcpy(out, word + (address - SP), length);
}

static enum step_outcome evaluate(const Dwarf_Op *ops, size_t count, uint64_t pc, uint64_t *value)
{
	struct stack stack = { &(struct memory_reader){ read_one_word }, 8 };
	struct registers frame = { .pc = pc };
	struct step step = { &arch_x86_64.frames, &stack, &frame };
	struct expression_result result;

	register_set(&frame, step.cpu->sp, SP);

	enum step_outcome outcome = expression_evaluate(&step, ops, count, NULL, &result);
	*value = result.value;
	return outcome;
}

/* An entry is 16 bytes, and has pushed a word from its 11th on. */
static void rule_of_a_plt_follows_the_pc(void **state)
{
	static const Dwarf_Op ops[] = {
		{ DW_OP_breg7, 8 }, { DW_OP_breg16 }, { DW_OP_lit15 },
		{ DW_OP_and },      { DW_OP_lit11 },  { DW_OP_ge },
		{ DW_OP_lit3 },     { DW_OP_shl },    { DW_OP_plus },
	};
	uint64_t cfa;

	assert_int_equal(evaluate(ops, COUNT_OF(ops), 0x103a, &cfa), STEP_DONE);
	assert_int_equal(cfa, SP + 8);
	assert_int_equal(evaluate(ops, COUNT_OF(ops), 0x103b, &cfa), STEP_DONE);
	assert_int_equal(cfa, SP + 16);
}

static void reads_stay_within_the_stack(void **state)
{
	Dwarf_Op ops[] = { { DW_OP_breg7 }, { DW_OP_deref } };
	uint64_t value;

	assert_int_equal(evaluate(ops, 2, 0, &value), STEP_DONE);
	assert_int_equal(value, 0x1234);
	ops[0].number = 1;
	assert_int_equal(evaluate(ops, 2, 0, &value), STEP_STACK_CUT_OFF);
	ops[0].number = UINT64_MAX;
	assert_int_equal(evaluate(ops, 2, 0, &value), STEP_STACK_CUT_OFF);
}

static void malformed_expressions_are_refused(void **state)
{
	static const Dwarf_Op underflow[] = { { DW_OP_lit1 }, { DW_OP_plus } };
	static const Dwarf_Op loop[] = { { DW_OP_lit1 },
					 { DW_OP_lit1 },
					 { DW_OP_bra, UINT64_MAX } };
	Dwarf_Op overflow[100];
	uint64_t value;

	for (size_t i = 0; i < COUNT_OF(overflow); i++)
		overflow[i] = (Dwarf_Op){ DW_OP_lit0 };
	assert_int_equal(evaluate(underflow, COUNT_OF(underflow), 0, &value), STEP_BAD_RULE);
	assert_int_equal(evaluate(loop, COUNT_OF(loop), 0, &value), STEP_BAD_RULE);
	assert_int_equal(evaluate(overflow, COUNT_OF(overflow), 0, &value), STEP_BAD_RULE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rule_of_a_plt_follows_the_pc),
		cmocka_unit_test(reads_stay_within_the_stack),
		cmocka_unit_test(malformed_expressions_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
