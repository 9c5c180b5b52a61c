#include <limits.h>

#include "base/text.h"
#include "cli/fields.h"
#include "cli/file_name.h"
#include "cli/local/operands.h"
#include "cli/oops/report_command.h"
#include "cli/question.h"
#include "cli/result_printer.h"
#include "inspector/addresses/pasted.h"
#include "inspector/addresses/symbolize.h"
#include "inspector/oops/oops.h"
#include "relocator/layout.h"

static void print_symbolized(const cJSON *answer, struct buffer *out)
{
	const cJSON *result;

	cJSON_ArrayForEach(result, json_get(answer, "results")) {
		if (json_get(result, "text") && !json_get(result, "frames"))
			print_field(result, "", "text", "", out);
		print_result_heading(result, out);
		buffer_append_text(out, "\n");
		print_result_details(result, out);
	}
}

static bool add_placement(const struct invocation *call, const struct build_id *id,
			  cJSON *placement, struct error *err)
{
	static const char *const flags[] = { "base", "bias" };
	SCOPED(layout_fini) struct layout layout = { 0 };
	const char *text;

	json_add_build_id(placement, "build_id", id);
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if ((text = invocation_flag(call, flags[i], 0)))
			cJSON_AddStringToObject(placement, flags[i], text);
	for (size_t i = 0; (text = invocation_flag(call, "section", i)); i++)
		if (!layout_parse_section(&layout, text, err))
			return false;

	cJSON *sections =
		layout.sections.items ? cJSON_AddObjectToObject(placement, "sections") : NULL;
	ARRAY_FOREACH(each, &layout.sections)
		json_add_address(sections, each->name, each->address);
	return true;
}

/* Spaces part the words of "? function+0x30/0x70 [module]", which is one address. */
static void add_word(cJSON *addresses, const char *word)
{
	cJSON *last = addresses && addresses->child ? addresses->child->prev : NULL;
	AUTO_BUFFER struct buffer joined = { 0 };

	if (last && (text_equal(last->valuestring, "?") ||
		     (*word == '[' && !strchr(last->valuestring, '[')))) {
		buffer_printf(&joined, "%s %s", last->valuestring, word);
		cJSON_Delete(cJSON_DetachItemViaPointer(addresses, last));
		word = buffer_text(&joined);
	}
	json_append_text(addresses, word);
}

static bool add_addresses(struct question *question, cJSON *addresses, struct error *err)
{
	AUTO_BUFFER struct buffer words = { 0 };
	char *rest;

	for (int i = 1; i < question->call->operand_count; i++)
		add_word(addresses, question->call->operands[i]);
	if (question->call->operand_count > 1)
		return true;
	if (!question_read_body(question, "-", err))
		return false;
	pasted_decode(buffer_bytes(&question->body), &words);
	buffer_truncate(&question->body, 0);
	rest = (char *)words.data;
	for (const char *word; (word = strsep(&rest, " \t\r\n,"));)
		if (*word)
			add_word(addresses, word);
	return buffer_check(&words, err);
}

static bool compose_request(struct question *question, struct error *err)
{
	const struct invocation *call = question->call;
	AUTO_JSON cJSON *request = cJSON_CreateObject();
	cJSON *placement = json_append_object(cJSON_AddArrayToObject(request, "modules"));
	struct build_id id;

	cJSON_AddBoolToObject(request, "return_addresses",
			      invocation_flag(call, "return-addresses", 0) != NULL);
	return question_add_file(question, call->operands[0], NULL, &id, err) &&
	       add_placement(call, &id, placement, err) &&
	       add_addresses(question, cJSON_AddArrayToObject(request, "addresses"), err) &&
	       json_print(request, &question->body, err);
}

static bool open_operands(struct question *question, struct error *err)
{
	for (int i = 0; i < question->call->operand_count; i++)
		if (!question_add_file(question, question->call->operands[i], NULL, NULL, err))
			return false;
	return true;
}

static bool read_request(struct question *question, const char *path, struct error *err)
{
	static const char *const flags[] = { "base", "bias", "section", "return-addresses" };

	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if (invocation_flag(question->call, flags[i], 0))
			return fail(err, ERR_BAD_REQUEST, "--%s does not go with --request",
				    flags[i]);
	return question_read_body(question, path, err) && open_operands(question, err);
}

static bool run_symbolize(const struct invocation *call, struct error *err)
{
	const char *request = invocation_flag(call, "request", 0);
	SCOPED(question_fini) struct question question = { 0 };

	if (!request && !call->operand_count)
		return fail(err, ERR_BAD_REQUEST, "expected %s", call->command->operands);
	return question_init(&question, call, err) &&
	       (request ? read_request(&question, request, err)
			: compose_request(&question, err)) &&
	       question_print(&question, query_symbolize, print_symbolized, err);
}

static void print_oops(const cJSON *answer, struct buffer *out)
{
	const cJSON *results = json_get(answer, "results"), *result;

	if (!results->child)
		buffer_append_text(out, "the log holds no address like function+0x10/0x40\n");
	cJSON_ArrayForEach(result, results) {
		print_field(result, "", "text", "", out);
		buffer_append_text(out, "\n");
		print_result_details(result, out);
	}
}

/* The one operand that is no FILE, or NULL. */
static bool find_log(const struct invocation *call, const char **log, struct error *err)
{
	*log = NULL;
	for (int i = 0; i < call->operand_count; i++) {
		const char *path = call->operands[i];

		if (local_files_can_add(path) || file_name_is_evident(path))
			continue;
		if (!text_equal(path, "-") && access(path, R_OK) != 0)
			return fail_errno(err, "cannot read %s", path);
		if (*log)
			return fail(err, ERR_BAD_REQUEST,
				    "neither %s nor %s is an ELF file, and only one can be the log",
				    *log, path);
		*log = path;
	}
	return true;
}

/* A release or build id says which kernel the log is of, unless a flag does. */
static bool add_log_files(struct question *question, const char *log, struct error *err)
{
	for (int i = 0; i < question->call->operand_count; i++) {
		const char *operand = question->call->operands[i];
		bool is_kernel = file_name_is_evident(operand) && !strchr(operand, '/') &&
				 !json_get(question->parameters, "kernel");

		if (operand != log &&
		    !question_add_file(question, operand, is_kernel ? "kernel" : NULL, NULL, err))
			return false;
	}
	return true;
}

static bool run_oops(const struct invocation *call, struct error *err)
{
	SCOPED(question_fini) struct question question = { 0 };
	const struct client *client;
	bool as_report = report_command_is_wanted(call);
	const char *log;

	if (as_report && invocation_flag(call, "plain", 0))
		return fail(err, ERR_BAD_REQUEST, "--plain goes with neither --report nor --all");
	if (!question_init(&question, call, err) || !find_log(call, &log, err))
		return false;
	/* Before standard input is waited for. */
	if (call->operand_count == (log != NULL) && !invocation_flag(call, "with", 0) &&
	    !question_server(&question, &client, err))
		return err->kind == ERR_BAD_REQUEST
			       ? fail_within(err, "expected vmlinux or a module to look in")
			       : false;
	question_pass_flag(&question, "release");
	question_pass_flag(&question, "kernel");
	question_pass_flag(&question, "arch");
	question.local.hint_is_complete = true;
	return question_read_body(&question, log ?: "-", err) &&
	       add_log_files(&question, log, err) &&
	       (as_report ? report_command_print(&question, print_oops, err)
			  : question_print(&question, query_oops, print_oops, err));
}

const struct command address_commands[] = {
	{
		"symbolize",
		"FILE [ADDRESS]...",
		0,
		INT_MAX,
		"find lines for addresses or function+0x30/0x70, given here or on standard input",
		{
			{ "base", 0, "ADDRESS", "the file's lowest mapped address" },
			{ "bias", 0, "ADDRESS", "what was added to the file's own addresses" },
			{ "section", 0, "NAME:ADDRESS", "where a section is loaded",
			  .repeatable = true },
			{ "return-addresses", 'r', NULL, "resolve each to the call before it" },
			{ "request", 0, "JSON-FILE",
			  "answer a request for the API; every operand is then a FILE" },
			QUERY_FLAGS,
		},
		run_symbolize,
		"# A place as the kernel prints it\n"
		"relinfo symbolize vmlinux tcp_sendmsg+0x2\n"
		"# An address in a loaded module\n"
		"relinfo symbolize sensor.ko --section .text:0xc0a00000 0xc0a00020\n",
	},
	{
		"oops",
		"[FILE]... [LOG]",
		0,
		INT_MAX,
		"decode the traces of a kernel log, or standard input, with files or a server",
		{
			{ "release", 0, "RELEASE", "use this release, whatever the log says" },
			{ "kernel", 0, "BUILD-ID", "use this vmlinux, whatever the log says" },
			{ "report", 0, NULL, "explain the crash; the default on a terminal" },
			{ "all", 0, NULL, "the same, with every report and stack in full" },
			{ "plain", 0, NULL, "list every address; the default for a pipe" },
			QUERY_FLAGS,
		},
		run_oops,
		"# The running kernel's log, on the server\n"
		"dmesg | relinfo oops\n"
		"# With a module of your own, and the server's kernel\n"
		"dmesg | relinfo oops sensor.ko \"$(uname -r)\"\n"
		"# A saved log, with no server\n"
		"relinfo oops --report packages/ console.log\n",
	},
	{ 0 },
};
