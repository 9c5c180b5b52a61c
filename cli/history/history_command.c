#include "cli/history/history_command.h"

#include "base/text.h"
#include "cli/history/history_printer.h"
#include "cli/history/local_plan.h"
#include "cli/local/operands.h"
#include "cli/question.h"

static bool set_subject(struct question *question, struct error *err)
{
	const char *subject = question->call->operands[1];
	bool is_function = text_equal(question->call->operands[0], "function");
	size_t length = strcspn(subject, is_function ? "" : ".");
	AUTO_BUFFER struct buffer name = { 0 };

	if (subject[length] && invocation_flag(question->call, "member", 0))
		return fail(err, ERR_BAD_REQUEST,
			    "give the member once: after a dot, or with --member");
	buffer_append(&name, subject, length);
	cJSON_AddStringToObject(question->parameters, "kind", question->call->operands[0]);
	cJSON_AddStringToObject(question->parameters, "name", buffer_text(&name));
	if (subject[length])
		cJSON_AddStringToObject(question->parameters, "member", subject + length + 1);
	return buffer_check(&name, err);
}

bool run_history(const struct invocation *call, struct error *err)
{
	static const char *const flags[] = { "member", "arch",   "flavour", "from",
					     "to",     "module", "file" };
	SCOPED(question_fini) struct question question = { 0 };
	struct history_request request;

	if (!question_init(&question, call, err) || !set_subject(&question, err))
		return false;
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		question_pass_flag(&question, flags[i]);
	if (!history_request_init(&request, question.parameters, err))
		return false;
	if (call->operand_count > 2 && question_has_server(&question))
		return fail(err, ERR_BAD_REQUEST,
			    "a history is of a server or of files, not of both");
	/* A module that is named stays open when its package is read. */
	buffer_truncate(&question.hint, 0);
	buffer_append_text(&question.hint, request.module ?: "");
	for (int i = 2; i < call->operand_count; i++)
		if (!local_files_add(&question.local, call->operands[i], NULL, err))
			return false;
	return (!local_files_given(&question.local) ||
		local_plan_write(&question.local, &request, &question.body, err)) &&
	       question_print(&question, query_history, print_history, err);
}
