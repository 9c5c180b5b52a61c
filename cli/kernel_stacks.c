#include "cli/kernel_stacks.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/json_writer.h"
#include "base/key_map.h"
#include "inspector/unwind/kernel_step.h"
#include "inspector/unwind/pt_regs.h"
#include "inspector/unwind/query.h"

enum {
	BATCH_MAX = 1000 /* addresses in one question */
};

struct known_site {
	uint64_t address;
	bool interrupted;
	struct kernel_site site;
	cJSON *result; /* owned; NULL until it has been asked for */
};

struct kernel_walks {
	ARRAY(struct walk) all;
	ARRAY(struct known_site) sites;
	size_t answered;              /* how many of the sites */
	struct key_map by_address[2]; /* return addresses, and pcs */
};

void kernel_stacks_fini(struct kernel_stacks *stacks)
{
	struct kernel_walks *walks = TAKE(stacks->walks);

	if (!walks)
		return;
	ARRAY_FOREACH(walk, &walks->all)
		walk_fini(walk);
	ARRAY_FOREACH(known, &walks->sites)
		cJSON_Delete(known->result);
	array_fini(&walks->all);
	array_fini(&walks->sites);
	key_map_fini(&walks->by_address[false]);
	key_map_fini(&walks->by_address[true]);
	free(walks);
}

bool kernel_stacks_add(struct kernel_stacks *stacks, const struct registers *first,
		       struct error *err)
{
	const struct frame_abi *cpu = &stacks->arch->frames;
	struct registers frame = *first;

	if (!pt_regs_are_known(cpu))
		return fail(err, ERR_UNSUPPORTED,
			    "only the stacks of x86-64, AArch64 and LoongArch can be unwound");
	if (!stacks->walks)
		stacks->walks = calloc(1, sizeof *stacks->walks);

	struct walk *walk = stacks->walks ? array_extend(&stacks->walks->all, 1) : NULL;
	if (!walk)
		return fail_no_memory(err);
	*walk = (struct walk){ cpu,
			       { stacks->memory, sizeof(uint64_t), stacks->big_endian },
			       stacks->question->call->workspace.limits.frames };
	frame.stack_floor = frame.values[cpu->sp];
	walk_start(walk, &frame);
	return array_check(&walk->trace.frames, err);
}

static struct known_site *find_site(const struct kernel_walks *walks, uint64_t address,
				    bool interrupted)
{
	const uint64_t *index = key_map_find(&walks->by_address[interrupted], address);

	return index ? &walks->sites.items[*index] : NULL;
}

/*
 * Goes on until it needs a site that is unknown, and notes that. A user's pc, or what a corrupt
 * stack has in place of a kernel's, is nobody else's business.
 */
static bool advance(struct kernel_walks *walks, struct walk *walk, struct error *err)
{
	const struct registers *frame = &walk->frame;

	while (!walk_is_over(walk)) {
		if (!is_kernel_address(frame->pc)) {
			kernel_step(walk, &(struct kernel_site){ 0 });
			continue;
		}

		const struct known_site *known = find_site(walks, frame->pc, frame->interrupted);
		if (!known)
			return key_map_put(&walks->by_address[frame->interrupted], frame->pc,
					   walks->sites.count, err) &&
			       array_add(&walks->sites, err,
					 (struct known_site){ frame->pc, frame->interrupted });
		if (!known->result)
			return true;
		kernel_step(walk, &known->site);
	}
	return array_check(&walk->trace.frames, err);
}

static void write_addresses(struct json_writer *out, const char *key,
			    const struct known_site *batch, size_t count, bool interrupted)
{
	json_begin_array(out, key);
	for (size_t i = 0; i < count; i++)
		if (batch[i].interrupted == interrupted)
			json_write_address(out, NULL, batch[i].address);
	json_end_array(out);
}

static bool take_results(cJSON *results, struct known_site *batch, size_t count, bool interrupted)
{
	for (size_t i = 0; i < count; i++) {
		if (batch[i].interrupted != interrupted)
			continue;
		if (!cJSON_IsArray(results) || !cJSON_IsObject(results->child))
			return false;
		batch[i].result = cJSON_DetachItemViaPointer(results, results->child);
		batch[i].site = kernel_site_from_json(batch[i].result);
		cJSON_DeleteItemFromObjectCaseSensitive(batch[i].result, "unwind");
	}
	return true;
}

static bool ask(struct kernel_stacks *stacks, struct known_site *batch, size_t count,
		struct error *err)
{
	struct question *question = stacks->question;
	SCOPED(answer_fini) struct answer answer = { 0 };
	struct json_writer out = { &question->body };

	buffer_truncate(&question->body, 0);
	json_begin_object(&out, NULL);
	json_write_tree(&out, "modules", stacks->modules);
	write_addresses(&out, "pcs", batch, count, true);
	write_addresses(&out, "returns", batch, count, false);
	json_end_object(&out);
	if (!buffer_check(&question->body, err) ||
	    !question_ask(question, query_unwind_rules, &answer, err))
		return false;

	cJSON *results = json_get(answer.json, "results");
	return (take_results(results, batch, count, true) &&
		take_results(results, batch, count, false)) ||
	       fail(err, ERR_BAD_INPUT, "the server gave too few rules for unwinding");
}

bool kernel_stacks_unwind(struct kernel_stacks *stacks, struct error *err)
{
	struct kernel_walks *walks = stacks->walks;

	while (walks) {
		ARRAY_FOREACH(walk, &walks->all)
			if (!advance(walks, walk, err))
				return false;

		size_t count = walks->sites.count - walks->answered;
		if (!count)
			break;
		if (count > BATCH_MAX)
			count = BATCH_MAX;
		if (!ask(stacks, walks->sites.items + walks->answered, count, err))
			return false;
		walks->answered += count;
	}
	return true;
}

const struct backtrace *kernel_stacks_backtrace(const struct kernel_stacks *stacks, size_t number)
{
	return &stacks->walks->all.items[number].trace;
}

static cJSON *describe_frame(const struct kernel_walks *walks, const struct unwound_frame *frame)
{
	char message[64];

	if (is_kernel_address(frame->pc))
		return cJSON_Duplicate(find_site(walks, frame->pc, frame->interrupted)->result,
				       true);

	cJSON *result = cJSON_CreateObject();
	snprintf(message, sizeof message, "0x%" PRIx64 " is in none of the modules", frame->pc);
	json_add_address(result, "address", frame->pc);
	cJSON_AddNullToObject(result, "build_id");
	json_add_text(result, "error", message);
	return result;
}

bool kernel_stacks_describe(const struct kernel_stacks *stacks, size_t number, cJSON *out,
			    struct error *err)
{
	const struct backtrace *trace = kernel_stacks_backtrace(stacks, number);
	cJSON *results = cJSON_AddArrayToObject(out, "results");

	ARRAY_FOREACH(frame, &trace->frames) {
		cJSON *result = describe_frame(stacks->walks, frame);

		if (!cJSON_AddItemToArray(results, result)) {
			cJSON_Delete(result);
			return fail_no_memory(err);
		}
		unwound_frame_to_json(frame, result);
	}
	backtrace_end_to_json(trace, out);
	return true;
}
