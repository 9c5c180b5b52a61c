#include "inspector/unwind/general_walk.h"

#include "inspector/unwind/tables.h"

static const struct {
	const char *name;
	enum step_outcome (*step)(struct step *step);
} fallbacks[] = {
	[CHAIN_X86_64] = { "frame_pointer", step_x86_64_frame_pointer },
	[CHAIN_AARCH64] = { "frame_pointer", step_aarch64_frame_pointer },
	[CHAIN_RISCV] = { "frame_pointer", step_riscv_frame_pointer },
	[CHAIN_PPC64] = { "back_chain", step_ppc64_back_chain },
	[CHAIN_S390X] = { "back_chain", step_s390x_back_chain },
};

enum method {
	BY_SFRAME,
	BY_EH_FRAME,
	BY_DEBUG_FRAME,
	BY_FALLBACK,
};

/* Where a frame is, and what is known there. */
struct site {
	struct address_space *space;
	const struct unwind_tables *tables;
	uint64_t address; /* the file's, within the call if the frame is in one */
	struct function_code function;
};

static bool is_placed(void *space, uint64_t address)
{
	struct module_address found;
	struct error ignored;

	return address_space_locate(space, address, ADDRESS_PC, &found, &ignored);
}

static bool find_site(const struct walk *walk, struct address_space *space,
		      struct unwind_tables *all_tables, struct site *site, struct error *err)
{
	const struct registers *frame = &walk->frame;
	static const struct unwind_tables none;
	struct module_address found;
	struct error ignored;

	*site = (struct site){ space, &none };
	if (!address_space_locate(space, frame->pc,
				  frame->interrupted ? ADDRESS_PC : ADDRESS_RETURN, &found,
				  &ignored) ||
	    &arch_find(found.module->resolver.file->image.machine)->frames != walk->cpu)
		return true;

	struct unwind_tables *tables = &all_tables[found.module - space->modules];
	if (!unwind_tables_load(tables, &found.module->resolver, err))
		return false;
	site->tables = tables;
	site->address = found.address - !frame->interrupted;
	site->function = unwind_tables_function(tables, site->address, frame->pc - found.address);
	return true;
}

static enum step_outcome try_sframe(struct step *step, const struct site *site)
{
	const struct sframe *sframe = site->tables->sframe;
	const struct sframe_place *place = sframe ? sframe_find(sframe, site->address) : NULL;
	struct sframe_row row;

	if (!place || !sframe_find_row(sframe, place, site->address, &row))
		return STEP_NO_RULE;
	return step_by_sframe(step, place->function, &row);
}

static void try_method(const struct walk *walk, const struct site *site, enum method method,
		       struct attempt *attempt)
{
	struct step *step = &attempt->step;

	*step = (struct step){ walk->cpu,      &walk->stack, &walk->frame,
			       site->function, is_placed,    site->space };
	switch (method) {
	case BY_SFRAME:
		attempt->method = "sframe";
		attempt->outcome = try_sframe(step, site);
		break;
	case BY_EH_FRAME:
		attempt->method = "eh_frame";
		attempt->outcome = step_by_cfi(step, site->tables->eh_frame, site->address);
		break;
	case BY_DEBUG_FRAME:
		attempt->method = "debug_frame";
		attempt->outcome = step_by_cfi(step, site->tables->debug_frame, site->address);
		break;
	case BY_FALLBACK:
		attempt->method = fallbacks[walk->cpu->chain].name;
		attempt->outcome = fallbacks[walk->cpu->chain].step(step);
		break;
	}
}

static bool is_final(enum step_outcome outcome)
{
	return outcome == STEP_DONE || outcome == STEP_OUTERMOST || outcome == STEP_STACK_CUT_OFF;
}

/*
 * The first method with a rule decides. Where that rule cannot be followed, a later method may
 * succeed, but its failure is not the one to report.
 */
static void find_caller(const struct walk *walk, const struct site *site, struct attempt *best)
{
	struct attempt next;

	best->outcome = STEP_NO_RULE;
	for (enum method method = BY_SFRAME; method <= BY_FALLBACK && !is_final(best->outcome);
	     method++) {
		/* Once a fallback has lost SP, going on with it is no second best. */
		bool decides = best->outcome == STEP_NO_RULE ||
			       (method == BY_FALLBACK && !walk->frame.known[walk->cpu->sp]);

		try_method(walk, site, method, &next);
		next.step.uncertain |= !decides && method == BY_FALLBACK;
		if (decides || next.outcome == STEP_DONE)
			*best = next;
	}
}

bool general_walk_is_possible(const struct frame_abi *cpu)
{
	return cpu->chain < COUNT_OF(fallbacks) && fallbacks[cpu->chain].step;
}

bool general_walk(struct walk *walk, struct address_space *space, struct error *err)
{
	AUTO_FREE struct unwind_tables *tables = calloc(space->module_count, sizeof *tables);
	struct attempt attempt;
	struct site site;

	if (!tables)
		return fail_no_memory(err);
	while (!walk_is_over(walk)) {
		if (!find_site(walk, space, tables, &site, err))
			return false;
		find_caller(walk, &site, &attempt);
		walk_take(walk, &attempt);
	}
	return true;
}
