#include <limits.h>

#include "base/text.h"
#include "cli/input_file.h"
#include "cli/local_query.h"
#include "cli/result_printer.h"
#include "inspector/addresses/pasted.h"
#include "inspector/addresses/symbolize.h"
#include "inspector/oops/oops.h"
#include "relocator/layout.h"

static void print_symbolized(const cJSON *answer, struct buffer *out)
{
	const cJSON *result;

	cJSON_ArrayForEach(result, json_get(answer, "results")) {
		print_result_heading(result, out);
		buffer_append_text(out, "\n");
		print_result_details(result, out);
	}
}

static bool add_placement(const struct invocation *call, const struct debug_file *file,
			  cJSON *placement, struct error *err)
{
	static const char *const flags[] = { "base", "bias" };
	SCOPED(layout_fini) struct layout layout = { 0 };
	const char *text;

	json_add_build_id(placement, "build_id", &file->identity.build_id);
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

static bool add_addresses(struct local_query *local, cJSON *addresses, struct error *err)
{
	AUTO_BUFFER struct buffer words = { 0 };
	char *rest;

	for (int i = 1; i < local->call->operand_count; i++)
		cJSON_AddItemToArray(addresses, cJSON_CreateString(local->call->operands[i]));
	if (local->call->operand_count > 1)
		return true;
	if (!local_query_read_body(local, "-", err))
		return false;
	pasted_decode(buffer_bytes(&local->body), &words);
	buffer_truncate(&local->body, 0);
	rest = (char *)words.data;
	for (const char *word; (word = strsep(&rest, " \t\r\n,"));)
		if (*word)
			cJSON_AddItemToArray(addresses, cJSON_CreateString(word));
	return buffer_check(&words, err);
}

static bool compose_request(struct local_query *local, struct error *err)
{
	const struct invocation *call = local->call;
	AUTO_JSON cJSON *request = cJSON_CreateObject();
	cJSON *placement = json_append_object(cJSON_AddArrayToObject(request, "modules"));
	struct debug_file *file;

	cJSON_AddBoolToObject(request, "return_addresses",
			      invocation_flag(call, "return-addresses", 0) != NULL);
	return local_query_open(local, call->operands[0], NULL, &file, err) &&
	       add_placement(call, file, placement, err) &&
	       add_addresses(local, cJSON_AddArrayToObject(request, "addresses"), err) &&
	       json_print(request, &local->body, err);
}

static bool open_operands(struct local_query *local, struct error *err)
{
	for (int i = 0; i < local->call->operand_count; i++)
		if (!local_query_open(local, local->call->operands[i], NULL, NULL, err))
			return false;
	return true;
}

static bool read_request(struct local_query *local, const char *path, struct error *err)
{
	static const char *const flags[] = { "base", "bias", "section", "return-addresses" };

	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if (invocation_flag(local->call, flags[i], 0))
			return fail(err, ERR_BAD_REQUEST, "--%s does not go with --request",
				    flags[i]);
	return open_operands(local, err) && local_query_read_body(local, path, err);
}

static bool run_symbolize(const struct invocation *call, struct error *err)
{
	const char *request = invocation_flag(call, "request", 0);
	SCOPED(local_query_fini) struct local_query local = { 0 };

	return local_query_init(&local, call, err) &&
	       (request ? read_request(&local, request, err) : compose_request(&local, err)) &&
	       local_query_print(&local, query_symbolize, print_symbolized, err);
}

static void print_oops(const cJSON *answer, struct buffer *out)
{
	const cJSON *results = json_get(answer, "results"), *result, *candidate;

	if (!results->child)
		buffer_append_text(out, "the log holds no address like function+0x10/0x40\n");
	cJSON_ArrayForEach(result, results) {
		text_append_printable(out, json_get_text(result, "text"));
		buffer_append_text(out, "\n");
		print_result_details(result, out);
		cJSON_ArrayForEach(candidate, json_get(result, "candidates")) {
			buffer_append_text(out, "  perhaps ");
			print_result_heading(candidate, out);
			buffer_append_text(out, "\n");
			print_result_details(candidate, out);
		}
	}
}

static bool run_oops(const struct invocation *call, struct error *err)
{
	SCOPED(local_query_fini) struct local_query local = { 0 };
	const char *log = NULL;

	if (!local_query_init(&local, call, err))
		return false;
	for (int i = 0; i < call->operand_count; i++) {
		const char *path = call->operands[i];

		if (input_file_is_recognized(path)) {
			if (!local_query_open(&local, path, NULL, NULL, err))
				return false;
		} else if (!text_equal(path, "-") && access(path, R_OK) != 0) {
			return fail_errno(err, "cannot read %s", path);
		} else if (log) {
			return fail(err, ERR_BAD_REQUEST,
				    "neither %s nor %s is an ELF file, and only one can be the log",
				    log, path);
		} else {
			log = path;
		}
	}
	if (!local.files.count)
		return fail(err, ERR_BAD_REQUEST, "expected vmlinux or a module to look in");
	local_query_pass_flag(&local, "release");
	return local_query_read_body(&local, log ?: "-", err) &&
	       local_query_print(&local, query_oops, print_oops, err);
}

const struct command address_commands[] = {
	{
		"symbolize",
		"FILE [ADDRESS]...",
		1,
		INT_MAX,
		"find functions and lines for addresses, given here or on standard input",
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
	},
	{
		"oops",
		"FILE... [LOG]",
		1,
		INT_MAX,
		"decode the traces of a kernel log, or standard input, with vmlinux and modules",
		{
			{ "release", 0, "RELEASE", "use this release, whatever the log says" },
			QUERY_FLAGS,
		},
		run_oops,
	},
	{ 0 },
};
