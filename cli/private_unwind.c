#include "cli/private_unwind.h"

#include "base/json_writer.h"
#include "cli/kernel_stacks.h"
#include "inspector/addresses/request.h"
#include "inspector/unwind/query.h"
#include "inspector/unwind/sample.h"

/* --arch, or else that of the modules, which a question about no address gives. */
static bool choose_cpu(struct kernel_stacks *stacks, struct error *err)
{
	static const struct arch *const cpus[] = { &arch_x86_64, &arch_aarch64, &arch_loongarch };
	struct question *question = stacks->question;
	const char *given = invocation_flag(question->call, "arch", 0);
	SCOPED(answer_fini) struct answer answer = { 0 };
	struct json_writer out = { &question->body };

	buffer_truncate(&question->body, 0);
	json_begin_object(&out, NULL);
	json_write_tree(&out, "modules", stacks->modules);
	json_end_object(&out);
	if (!buffer_check(&question->body, err) ||
	    !question_ask(question, query_unwind_rules, &answer, err))
		return false;

	const char *name = given ?: json_get_text(answer.json, "arch");
	if (!name)
		return fail(err, ERR_NOT_FOUND, "the modules do not tell the CPU: give --arch");
	for (size_t i = 0; i < COUNT_OF(cpus); i++) {
		for (size_t form = 0; form < COUNT_OF(cpus[i]->names); form++) {
			if (!cpus[i]->names[form] || !arch_name_matches(cpus[i]->names[form], name))
				continue;
			stacks->arch = cpus[i];
			stacks->big_endian = form % 2;
			return true;
		}
	}
	return fail(err, ERR_UNSUPPORTED, "--private is for x86-64, AArch64 and LoongArch");
}

bool private_unwind(struct question *question, struct answer *answer, struct error *err)
{
	AUTO_JSON cJSON *request = NULL;
	SCOPED(sample_memory_fini) struct sample_memory memory = { 0 };
	SCOPED(kernel_stacks_fini)
	struct kernel_stacks stacks = { question, .memory = &memory.reader };
	AUTO_JSON cJSON *json = cJSON_CreateObject();
	struct registers first;

	answer_fini(answer);
	if (!request_parse(buffer_bytes(&question->body), SAMPLE_FIELDS, &request, err) ||
	    !sample_read_memory(request, &memory, err))
		return false;
	stacks.modules = json_get(request, "modules");
	if (!stacks.modules)
		return fail(err, ERR_BAD_REQUEST, "modules: expected an array of placements");
	return choose_cpu(&stacks, err) &&
	       sample_read_registers(request, &stacks.arch->frames, &first, err) &&
	       kernel_stacks_add(&stacks, &first, err) && kernel_stacks_unwind(&stacks, err) &&
	       kernel_stacks_describe(&stacks, 0, json, err) && answer_set(answer, json, err);
}
