#include "base/text.h"
#include "cli/history/history_command.h"
#include "cli/question.h"
#include "cli/types/printers.h"
#include "inspector/types/lookup.h"
#include "inspector/types/queries.h"

#define LIST_FLAGS                                                                                 \
	{ "match", 'q', "TEXT", "list only names that contain TEXT" },                             \
		{ "kind", 0, "KIND", "list only struct, union, class, enum, typedef or base" },    \
		{ "limit", 0, "N", "list at most N (default 100000)" },                            \
		{ "cursor", 0, "NEXT", "go on from an earlier list" }

static void set_parameter(struct question *question, const char *name, const char *value)
{
	if (value)
		cJSON_AddStringToObject(question->parameters, name, value);
}

static void pass_list_flags(struct question *question, bool is_list)
{
	set_parameter(question, "q", invocation_flag(question->call, "match", 0));
	set_parameter(question, "limit",
		      invocation_flag(question->call, "limit", 0)
			      ?: is_list ? "100000"
					 : NULL);
	question_pass_flag(question, "kind");
	question_pass_flag(question, "inlined");
	question_pass_flag(question, "cursor");
}

static bool check_list_flags(const struct invocation *call, const char *taken, const char *topic,
			     struct error *err)
{
	static const char *const flags[] = { "match", "kind", "inlined", "limit", "cursor" };

	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if (invocation_flag(call, flags[i], 0) && !text_lists_word(taken, flags[i]))
			return fail(err, ERR_BAD_REQUEST, "--%s has no meaning for the %s",
				    flags[i], topic);
	return true;
}

static bool run_dwarf(const struct invocation *call, struct error *err)
{
	static const struct {
		const char *name;
		query_handler *handler;
		answer_printer *printer;
		const char *flags; /* of LIST_FLAGS, those that it takes */
	} topics[] = {
		{ "summary", query_dwarf_summary, print_dwarf_summary, "" },
		{ "units", query_units, print_units, "match limit cursor" },
		{ "types", query_types, print_types, "match kind limit cursor" },
		{ "functions", query_functions, print_functions, "match inlined limit cursor" },
		{ "variables", query_variables, print_variables, "match limit cursor" },
	};
	const char *topic = call->operand_count > 1 ? call->operands[1] : "summary";
	SCOPED(question_fini) struct question question = { 0 };
	size_t i = 0;

	while (i < COUNT_OF(topics) && !text_equal(topic, topics[i].name))
		i++;
	if (i == COUNT_OF(topics))
		return fail(err, ERR_BAD_REQUEST,
			    "'%s' is none of units, types, functions and variables", topic);
	if (!check_list_flags(call, topics[i].flags, topic, err) ||
	    !question_init(&question, call, err) ||
	    !question_add_file(&question, call->operands[0], "build_id", NULL, err))
		return false;
	pass_list_flags(&question, *topics[i].flags);
	return question_print(&question, topics[i].handler, topics[i].printer, err);
}

static bool run_type(const struct invocation *call, struct error *err)
{
	SCOPED(question_fini) struct question question = { 0 };
	AUTO_BUFFER struct buffer text = { 0 };
	struct type_request request;

	if (!invocation_join_operands(call, 1, &text, err) ||
	    !question_init(&question, call, err) ||
	    !question_add_file(&question, call->operands[0], "build_id", NULL, err))
		return false;
	type_request_parse(buffer_text(&text), &request);
	set_parameter(&question, "kind",
		      request.kind == TYPE_NONE ? "any" : type_kind_name(request.kind));
	set_parameter(&question, "name", request.name);
	set_parameter(&question, "cache_line_size", invocation_flag(call, "cache-line-size", 0));
	question_pass_flag(&question, "id");
	question_pass_flag(&question, "format");
	question_pass_flag(&question, "exhaustive");
	return question_print(&question, query_type,
			      invocation_flag(call, "hex", 0) ? print_layout_in_hex : print_layout,
			      err);
}

static bool run_diff(const struct invocation *call, struct error *err)
{
	SCOPED(question_fini) struct question question = { 0 };
	AUTO_BUFFER struct buffer type = { 0 };

	if (!invocation_join_operands(call, 2, &type, err) ||
	    !question_init(&question, call, err) ||
	    !question_add_file(&question, call->operands[0], "from", NULL, err) ||
	    !question_add_file(&question, call->operands[1], "to", NULL, err))
		return false;
	set_parameter(&question, "type", type.size ? buffer_text(&type) : NULL);
	set_parameter(&question, "from_id", invocation_flag(call, "from-id", 0));
	set_parameter(&question, "to_id", invocation_flag(call, "to-id", 0));
	question_pass_flag(&question, "status");
	question_pass_flag(&question, "modules");
	pass_list_flags(&question, !type.size);
	return question_print(&question, query_diff,
			      type.size ? print_type_diff : print_differing_types, err);
}

const struct command type_commands[] = {
	{
		"dwarf",
		"FILE [units|types|functions|variables]",
		1,
		2,
		"summarise a file's DWARF, or list what it describes",
		{
			QUERY_FLAGS,
			LIST_FLAGS,
			{ "inlined", 0, NULL, "also list functions that were inlined everywhere" },
		},
		run_dwarf,
		"# Which compiler built it\n"
		"relinfo dwarf sensor.ko\n"
		"# Its functions with read in their names\n"
		"relinfo dwarf sensor.ko functions -q read\n",
	},
	{
		"type",
		"FILE [KIND] NAME",
		2,
		3,
		"show a type's layout, or write it as a C header",
		{
			QUERY_FLAGS,
			{ "format", 0, "c", "write a self-contained header" },
			{ "hex", 'x', NULL, "show offsets and sizes in hexadecimal" },
			{ "id", 0, "ID", "choose among types of one name" },
			{ "cache-line-size", 0, "BYTES", "instead of the CPU's usual one" },
			{ "exhaustive", 0, NULL, "compare every unit's copy of the type" },
		},
		run_type,
		"# A struct of the running kernel, from the server\n"
		"relinfo type \"$(uname -r)\" struct sock\n"
		"# One of a local module, as a header\n"
		"relinfo type sensor.ko struct sensor --format c\n",
	},
	{
		"diff",
		"OLD NEW [[KIND] NAME]",
		2,
		4,
		"show how a type differs between two files, or list those that do",
		{
			QUERY_FLAGS,
			LIST_FLAGS,
			{ "status", 0, "WORD", "list only types added, removed or changed" },
			{ "modules", 0, NULL, "of two kernels on a server: with their modules" },
			{ "from-id", 0, "ID", "choose among OLD's types of one name" },
			{ "to-id", 0, "ID", "choose among NEW's" },
		},
		run_diff,
		"# One struct in two of the server's kernels\n"
		"relinfo diff 6.1.0-47-amd64 6.1.0-50-amd64 struct sock\n"
		"# Every type that changed, in their modules too\n"
		"relinfo diff 6.1.0-47-amd64 6.1.0-50-amd64 --modules --status changed\n",
	},
	{
		"history",
		"KIND NAME[.MEMBER] [FILE]...",
		2,
		INT_MAX,
		"show in which kernels a type, member, function or variable differs",
		{
			{ "json", 0, NULL, "print what the server's API would" },
			{ "arch", 0, "CPU", "only the kernels of this CPU" },
			CLIENT_FLAGS,
			{ "flavour", 0, "NAME", "only those of this flavour, such as generic" },
			{ "from", 0, "VERSION", "only those from this version on" },
			{ "to", 0, "VERSION", "only those up to this one" },
			{ "member", 0, "PATH", "the same as NAME.PATH" },
			{ "module", 0, "NAME", "look only in this module, or in vmlinux" },
			{ "file", 0, "PATH", "choose among things of one name by their source" },
		},
		run_history,
		"# When a member moved, in the kernels that the server has read\n"
		"relinfo history struct sock.sk_mark --arch amd64\n"
		"# A function's signatures, in a folder of packages\n"
		"relinfo history function tcp_sendmsg packages/\n",
	},
	{ 0 },
};
