#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/fields.h"
#include "cli/private_unwind.h"
#include "cli/question.h"
#include "cli/result_printer.h"
#include "cli/sframe_printer.h"
#include "inspector/btf/query.h"
#include "inspector/sframe/query.h"
#include "inspector/unwind/query.h"

/* Takes the one operand. Of a list, it asks for as much as a page can hold. */
static bool begin(struct question *question, const struct invocation *call, bool is_list,
		  struct error *err)
{
	if (!question_init(question, call, err))
		return false;
	if (is_list)
		cJSON_AddStringToObject(question->parameters, "limit", "100000");
	return question_add_file(question, call->operands[0], "build_id", NULL, err);
}

static bool given(const struct invocation *call, const char *flag)
{
	return invocation_flag(call, flag, 0);
}

static bool run_sframe(const struct invocation *call, struct error *err)
{
	static const char *const passed[] = { "rows", "sort", "address", "section", "cursor" };
	bool functions = given(call, "functions") || given(call, "rows") || given(call, "match") ||
			 given(call, "sort");
	bool uncovered = given(call, "uncovered");
	SCOPED(question_fini) struct question question = { 0 };

	if (functions + uncovered + (given(call, "address") || given(call, "section")) > 1)
		return fail(err, ERR_BAD_REQUEST,
			    "ask for only one of functions, --uncovered and --address");
	if (!begin(&question, call, functions || uncovered, err))
		return false;
	for (size_t i = 0; i < COUNT_OF(passed); i++)
		question_pass_flag(&question, passed[i]);
	json_add_text(question.parameters, "q", invocation_flag(call, "match", 0));
	if (functions)
		return question_print(&question, query_sframe_functions, print_sframe_functions,
				      err);
	if (uncovered)
		return question_print(&question, query_sframe_uncovered, print_sframe_uncovered,
				      err);
	return question_print(&question, query_sframe, print_sframe_summary, err);
}

static void end_line_with_flags(const cJSON *item, struct buffer *out)
{
	if (number_of(item, "flags"))
		buffer_printf(out, ", flags 0x%" PRIx64, number_of(item, "flags"));
	buffer_append_text(out, "\n");
}

static void print_btf_group(const cJSON *group, struct buffer *out)
{
	const cJSON *item;

	print_field(group, "", "kind", "", out);
	print_field(group, " ", "name", "", out);
	end_line_with_flags(group, out);
	cJSON_ArrayForEach(item, json_get(group, "entries")) {
		buffer_printf(out, "  %8" PRIu64, number_of(item, "id"));
		print_field(item, " ", "kind", "", out);
		print_field(item, " ", "name", "", out);
		if (!json_get_text(item, "kind"))
			print_field(item, " (for ", "symbol", ")", out);
		end_line_with_flags(item, out);
	}
	cJSON_ArrayForEach(item, json_get(group, "problems")) {
		buffer_printf(out, "  problem at 0x%" PRIx64, number_of(item, "offset"));
		print_field(item, ": ", "detail", "\n", out);
	}
}

static void print_btf_ids(const cJSON *answer, struct buffer *out)
{
	const cJSON *group;

	cJSON_ArrayForEach(group, json_get(answer, "items"))
		print_btf_group(group, out);
	buffer_printf(out, "\nids: %" PRIu64 ", problems: %" PRIu64 "\n",
		      number_of(answer, "id_count"), number_of(answer, "problem_count"));
	if (cJSON_IsTrue(json_get(answer, "byte_swapped")))
		buffer_append_text(out,
				   "the section is byte-swapped; it is shown as it was meant\n");
	print_field(answer, "names are missing: ", "names_missing", "\n", out);
}

static bool run_btf_ids(const struct invocation *call, struct error *err)
{
	const char *kernel = invocation_flag(call, "kernel", 0);
	SCOPED(question_fini) struct question question = { 0 };

	return begin(&question, call, true, err) &&
	       (!kernel || question_add_file(&question, kernel, "kernel", NULL, err)) &&
	       question_print(&question, query_btf_ids, print_btf_ids, err);
}

static void print_unwound(const cJSON *answer, struct buffer *out)
{
	const cJSON *result;
	size_t number = 0;

	cJSON_ArrayForEach(result, json_get(answer, "results")) {
		buffer_printf(out, "#%-2zu ", number++);
		print_result_heading(result, out);
		print_field(result, " (", "method", "", out);
		print_field(result, ", ", "trampoline", " trampoline", out);
		buffer_append_text(out, cJSON_IsTrue(json_get(result, "uncertain"))
						? ", uncertain)\n"
						: ")\n");
		print_result_details(result, out);
	}
	print_field(answer, "end: ", "end", "", out);
	print_field(answer, ": ", "end_detail", "\n", out);
}

/* A server has its own limit. */
static bool keep_first_frames(struct answer *answer, uint64_t limit, struct error *err)
{
	cJSON *results = json_get(answer->json, "results");
	char detail[64];

	if ((uint64_t)cJSON_GetArraySize(results) <= limit)
		return true;
	for (uint64_t extra = (uint64_t)cJSON_GetArraySize(results) - limit; extra; extra--)
		cJSON_Delete(cJSON_DetachItemViaPointer(results, results->child->prev));
	snprintf(detail, sizeof detail, "--max-frames is %" PRIu64, limit);
	cJSON_DeleteItemFromObjectCaseSensitive(answer->json, "end");
	cJSON_DeleteItemFromObjectCaseSensitive(answer->json, "end_detail");
	json_add_text(answer->json, "end", "frame_limit");
	json_add_text(answer->json, "end_detail", detail);
	return answer_update_text(answer, err);
}

static bool run_unwind(const struct invocation *given_call, struct error *err)
{
	struct invocation call = *given_call;
	const char *limit = invocation_flag(&call, "max-frames", 0);
	uint64_t *frames = &call.workspace.limits.frames;
	SCOPED(question_fini) struct question question = { 0 };
	SCOPED(answer_fini) struct answer answer = { 0 };

	if (limit && (!text_parse_decimal(limit, frames) || !*frames))
		return fail(err, ERR_BAD_REQUEST, "--max-frames: '%.100s' is not a number above 0",
			    limit);
	if (!question_init(&question, &call, err) ||
	    !question_read_body(&question, call.operands[0], err))
		return false;
	for (int i = 1; i < call.operand_count; i++)
		if (!question_add_file(&question, call.operands[i], NULL, NULL, err))
			return false;
	return (given(&call, "private") ? private_unwind(&question, &answer, err)
					: question_ask(&question, query_unwind, &answer, err)) &&
	       keep_first_frames(&answer, *frames, err) &&
	       answer_print(&answer, &call, print_unwound, err);
}

const struct command frame_commands[] = {
	{
		"sframe",
		"FILE",
		1,
		1,
		"summarise a file's SFrame data, or list its functions and rows",
		{
			{ "functions", 'f', NULL, "list the functions" },
			{ "rows", 'r', NULL, "list them with their rows" },
			{ "match", 0, "TEXT", "list those whose names contain this" },
			{ "sort", 0, "KEY",
			  "list them by index, address, name, size or frame_size" },
			{ "uncovered", 0, NULL, "list the functions that it does not describe" },
			{ "cursor", 0, "CURSOR", "go on with a list of over 100000" },
			{ "address", 'a', "ADDRESS", "show the row in force there" },
			{ "section", 0, "NAME", "make that address an offset in this section" },
			QUERY_FLAGS,
		},
		run_sframe,
		"# Its functions, the largest stack frame first\n"
		"relinfo sframe --sort frame_size sensor.ko\n"
		"# The rule at one place\n"
		"relinfo sframe --section .text --address 0x1 sensor.ko\n",
	},
	{
		"btf-ids",
		"FILE",
		1,
		1,
		"list and check the ids in .BTF_ids",
		{
			{ "kernel", 'k', "VMLINUX", "the kernel that a module's BTF builds on" },
			QUERY_FLAGS,
		},
		run_btf_ids,
		"# Check a kernel's lists and sets\n"
		"relinfo btf-ids vmlinux\n",
	},
	{
		"unwind",
		"JSON-FILE [FILE]...",
		1,
		INT_MAX,
		"unwind the stack in a request for the API, or on standard input for -",
		{
			{ "max-frames", 0, "N", "stop after this many frames (1024)" },
			{ "private", 0, NULL,
			  "keep a kernel's stack here, and ask only for rules" },
			QUERY_FLAGS,
		},
		run_unwind,
		"# With the server's files\n"
		"relinfo unwind stack.json\n"
		"# The same, but send none of the stack\n"
		"relinfo unwind --private stack.json\n",
	},
	{ 0 },
};
