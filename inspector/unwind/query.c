#include "inspector/unwind/query.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "inspector/addresses/request.h"
#include "inspector/addresses/space.h"
#include "inspector/unwind/sample.h"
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

struct walk {
	struct address_space space;
	struct unwind_tables *tables; /* one for each module */
	const struct frame_abi *cpu;
	struct stack stack;
	struct buffer stack_bytes;
	cJSON *answer;
};

enum method {
	BY_SFRAME,
	BY_EH_FRAME,
	BY_DEBUG_FRAME,
	BY_FALLBACK,
};

/* Where a frame is, and what is known there. */
struct site {
	const struct unwind_tables *tables;
	uint64_t address; /* the file's, within the call if the frame is in one */
	struct function_code function;
};

struct attempt {
	struct step step;
	enum step_outcome outcome;
	const char *method;
};

static void walk_fini(struct walk *walk)
{
	address_space_fini(&walk->space);
	free(walk->tables);
	buffer_fini(&walk->stack_bytes);
}

static enum address_use use_of(const struct registers *frame)
{
	return frame->interrupted ? ADDRESS_PC : ADDRESS_RETURN;
}

static bool is_placed(void *space, uint64_t address)
{
	struct module_address found;
	struct error ignored;

	return address_space_locate(space, address, ADDRESS_PC, &found, &ignored);
}

static bool find_site(struct walk *walk, const struct registers *frame, struct site *site,
		      struct error *err)
{
	static const struct unwind_tables none;
	struct module_address found;
	struct error ignored;

	*site = (struct site){ &none };
	if (!address_space_locate(&walk->space, frame->pc, use_of(frame), &found, &ignored) ||
	    &arch_find(found.module->resolver.file->image.machine)->frames != walk->cpu)
		return true;

	struct unwind_tables *tables = &walk->tables[found.module - walk->space.modules];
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

static void try_method(struct walk *walk, const struct registers *frame, const struct site *site,
		       enum method method, struct attempt *attempt)
{
	struct step *step = &attempt->step;

	*step = (struct step){ walk->cpu,      &walk->stack, frame,
			       site->function, is_placed,    &walk->space };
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
static void find_caller(struct walk *walk, const struct registers *frame, const struct site *site,
			struct attempt *best)
{
	struct attempt next;

	best->outcome = STEP_NO_RULE;
	for (enum method method = BY_SFRAME; method <= BY_FALLBACK && !is_final(best->outcome);
	     method++) {
		/* Once a fallback has lost SP, going on with it is no second best. */
		bool decides = best->outcome == STEP_NO_RULE ||
			       (method == BY_FALLBACK && !frame->known[walk->cpu->sp]);

		try_method(walk, frame, site, method, &next);
		next.step.uncertain |= !decides && method == BY_FALLBACK;
		if (decides || next.outcome == STEP_DONE)
			*best = next;
	}
}

/* Says why the walk ends, and is false. */
PRINTF_LIKE(3, 4)
static bool end(const struct walk *walk, const char *reason, const char *format, ...)
{
	char detail[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(detail, sizeof detail, format, arguments);
	va_end(arguments);
	json_add_text(walk->answer, "end", reason);
	json_add_text(walk->answer, "end_detail", detail);
	return false;
}

static bool goes_on(const struct walk *walk, const struct attempt *attempt)
{
	const struct registers *frame = attempt->step.frame, *caller = &attempt->step.caller;

	switch (attempt->outcome) {
	case STEP_DONE:
		break;
	case STEP_OUTERMOST:
		return end(walk, "outermost", "%s shows no caller", attempt->method);
	case STEP_NO_RULE:
		return end(walk, "no_rule", "no table covers 0x%" PRIx64 ", and %s leads nowhere",
			   frame->pc, attempt->method);
	case STEP_STACK_CUT_OFF:
		return end(walk, "stack_cut_off",
			   "%s needs the word at 0x%" PRIx64 ", which is outside the stack given",
			   attempt->method, attempt->step.culprit);
	case STEP_REGISTER_MISSING:
		return end(walk, "register_missing",
			   "%s needs DWARF register %" PRIu64 ", whose value is unknown",
			   attempt->method, attempt->step.culprit);
	case STEP_GOES_DOWN:
		return end(walk, "no_progress", "%s leads below SP, 0x%" PRIx64, attempt->method,
			   frame->stack_floor);
	case STEP_BAD_RULE:
		return end(walk, "bad_rule",
			   "%s has a rule for 0x%" PRIx64 " that cannot be followed",
			   attempt->method, frame->pc);
	}
	/* Only a function that was interrupted can be without a frame. */
	if (caller->stack_floor < frame->stack_floor ||
	    (caller->stack_floor == frame->stack_floor &&
	     (!frame->interrupted || caller->interrupted)))
		return end(walk, "no_progress",
			   "%s takes SP from 0x%" PRIx64 " to 0x%" PRIx64 ", but it must rise",
			   attempt->method, frame->stack_floor, caller->stack_floor);
	if (!caller->pc && !caller->interrupted)
		return end(walk, "outermost", "the return address is 0");
	return true;
}

static bool add_frame(const struct walk *walk, const struct registers *frame, const char *method,
		      bool uncertain, cJSON *result, struct error *err)
{
	struct json_writer out = json_writer_into(result);

	if (!address_space_describe(&walk->space, frame->pc, use_of(frame), &out, err))
		return false;
	json_add_text(result, "method", method);
	cJSON_AddBoolToObject(result, "uncertain", uncertain);
	if (frame->known[walk->cpu->sp])
		json_add_address(result, "sp", frame->stack_floor);
	else
		cJSON_AddNullToObject(result, "sp");
	return true;
}

static bool walk_stack(struct walk *walk, struct registers *frame, uint64_t limit,
		       struct error *err)
{
	cJSON *results = cJSON_AddArrayToObject(walk->answer, "results");
	struct attempt attempt = { .method = "registers" };
	struct site site;

	for (uint64_t count = 1;; count++) {
		if (!add_frame(walk, frame, attempt.method, attempt.step.uncertain,
			       json_append_object(results), err) ||
		    !find_site(walk, frame, &site, err))
			return false;
		find_caller(walk, frame, &site, &attempt);
		if (!goes_on(walk, &attempt))
			return true;
		if (count >= limit) {
			end(walk, "frame_limit", "--max-frames is %" PRIu64, limit);
			return true;
		}
		*frame = attempt.step.caller;
	}
}

/* That of the file that holds the pc, or else of the first that is known. */
static bool choose_cpu(struct walk *walk, uint64_t pc, struct error *err)
{
	const struct address_space *space = &walk->space;
	const struct debug_file *file = NULL;
	struct module_address found;

	if (!space->module_count)
		return fail(err, ERR_BAD_REQUEST,
			    "modules: at least one is needed, to tell the CPU");
	if (address_space_locate(space, pc, ADDRESS_PC, &found, err))
		file = found.module->resolver.file;
	for (size_t i = 0; i < space->module_count && !file; i++)
		file = space->modules[i].resolver.file;
	if (!file) {
		*err = space->modules[0].missing;
		return fail_within(err, "none of the modules is known");
	}
	walk->cpu = &arch_find(file->image.machine)->frames;
	walk->stack.word_size = elf_word_size(&file->image);
	walk->stack.big_endian = file->image.big_endian;
	return (walk->cpu->chain && (file->image.is64 || walk->cpu->has_32_bit_form)) ||
	       fail(err, ERR_UNSUPPORTED, "stacks of %u-bit %s cannot be unwound",
		    file->identity.bits, file->identity.arch.text);
}

bool query_unwind(struct query *query, struct error *err)
{
	AUTO_JSON cJSON *request = NULL;
	SCOPED(walk_fini) struct walk walk = { .answer = query->answer };
	struct registers frame;

	if (!request_parse(query->body, "modules registers stack", &request, err) ||
	    !sample_read_pc(request, &frame.pc, err) ||
	    !sample_read_stack(request, &walk.stack_bytes, &walk.stack, err) ||
	    !address_space_init(&walk.space, query->catalog, json_get(request, "modules"), err) ||
	    !choose_cpu(&walk, frame.pc, err) ||
	    !sample_read_registers(request, walk.cpu, &frame, err))
		return false;
	walk.tables = calloc(walk.space.module_count, sizeof *walk.tables);
	if (!walk.tables)
		return fail_no_memory(err);
	if (walk_stack(&walk, &frame, query->workspace->limits.frames, err))
		return true;
	cJSON_DeleteItemFromObjectCaseSensitive(query->answer, "results");
	return false;
}
