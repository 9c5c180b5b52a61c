#include "inspector/unwind/step.h"

/* base + offset, before any indirection. */
static enum step_outcome locate(struct step *step, const struct sframe_rule *rule, uint64_t cfa,
				uint64_t *value)
{
	uint64_t base = cfa;
	enum step_outcome outcome = rule->base == SFRAME_FROM_REGISTER
					    ? step_register(step, rule->number, &base)
					    : STEP_DONE;

	*value = base + (uint64_t)rule->offset;
	return outcome;
}

static enum step_outcome evaluate(struct step *step, const struct sframe_rule *rule, uint64_t cfa,
				  uint64_t *value)
{
	enum step_outcome outcome = locate(step, rule, cfa, value);

	return outcome || !rule->indirect ? outcome : step_read(step, *value, value);
}

static void restore_fp(struct step *step, const struct sframe_rule *rule, uint64_t cfa)
{
	uint64_t value;

	if (!rule->base)
		step_keep(step, step->cpu->fp);
	else if (locate(step, rule, cfa, &value))
		return;
	else if (rule->indirect)
		step_restore(step, step->cpu->fp, value);
	else
		register_set(&step->caller, step->cpu->fp, value);
}

/* SFrame tracks SP and FP alone, so the caller's other registers stay unknown. */
enum step_outcome step_by_sframe(struct step *step, const struct sframe_function *function,
				 const struct sframe_row *row)
{
	enum step_outcome outcome;
	uint64_t cfa, pc;

	if (&function->header.abi->arch->frames != step->cpu)
		return STEP_NO_RULE;
	if (!row->cfa.base)
		return STEP_OUTERMOST;
	if ((outcome = evaluate(step, &row->cfa, 0, &cfa)) ||
	    (outcome = row->ra.base ? evaluate(step, &row->ra, cfa, &pc)
				    : step_register(step, step->cpu->link, &pc)))
		return outcome;
	restore_fp(step, &row->fp, cfa);
	step->caller.interrupted = function->signal_frame;
	return step_return(step, pc, cfa - step->cpu->cfa_bias);
}
