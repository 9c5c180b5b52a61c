/* The questions about all that a server has. */
#include <inttypes.h>

#include "base/text.h"
#include "cli/fields.h"
#include "cli/question.h"
#include "inspector/history/release.h"

#define LIST_FLAGS                                                                                 \
	{ "json", 0, NULL, "print what the server's API would" },                                  \
		{ "arch", 0, "CPU", "list only those for this CPU" },                              \
		{ "limit", 0, "N", "list at most N" },                                             \
		{ "cursor", 0, "NEXT", "go on from an earlier list" }, CLIENT_FLAGS

/* `kernel` is a release, a build id or NULL. */
static bool print_list(struct question *question, const char *route, const char *kernel,
		       const char *limit, answer_printer *printer, struct error *err)
{
	SCOPED(answer_fini) struct answer list = { 0 };
	const struct client *client;
	struct build_id id;

	if (kernel)
		json_add_text(question->parameters,
			      build_id_parse(kernel, &id, err) ? "kernel" : "release", kernel);
	json_add_text(question->parameters, "limit",
		      invocation_flag(question->call, "limit", 0) ?: limit);
	question_pass_flag(question, "arch");
	question_pass_flag(question, "kind");
	question_pass_flag(question, "cursor");
	return question_server(question, &client, err) &&
	       client_ask(client, route, question->parameters, NULL, &list, err) &&
	       client_expect(client, &list, "items", err) &&
	       answer_print(&list, question->call, printer, err);
}

static void print_column(const cJSON *item, const char *key, size_t width, struct buffer *out)
{
	size_t end = out->size + width;

	text_append_printable(out, json_get_text(item, key) ?: "-");
	buffer_printf(out, "%*s", out->size < end ? (int)(end - out->size) + 1 : 1, "");
}

static int compare_kernels(const void *left, const void *right)
{
	const cJSON *const *a = left, *const *b = right;

	return release_order_newest_first(json_get_text(*a, "release") ?: "",
					  json_get_text(*b, "release") ?: "");
}

/* Sorted here, as a server of 0.1.0 would refuse `sort`. */
static void print_kernels(const cJSON *list, struct buffer *out)
{
	AUTO_ARRAY ARRAY(const cJSON *) kernels = { 0 };
	const cJSON *item;

	cJSON_ArrayForEach(item, json_get(list, "items"))
		array_push(&kernels, item);
	out->failed |= kernels.failed;
	array_sort(&kernels, compare_kernels);
	for (size_t i = 0; i < kernels.count; i++) {
		item = kernels.items[i];

		const cJSON *progress = json_get(item, "progress");

		print_column(item, "release", 32, out);
		print_column(item, "arch", 11, out);
		print_column(item, "build_id", 40, out);
		buffer_printf(out, "%5" PRIu64 " modules", number_of(item, "modules"));
		print_field(item, "  ", "state", "", out);
		if (number_of(progress, "total"))
			buffer_printf(out, " %.0f%%",
				      100.0 * (double)number_of(progress, "done") /
					      (double)number_of(progress, "total"));
		buffer_append_text(out, "\n");
	}
	print_next_page(list, out);
}

static bool run_kernels(const struct invocation *call, struct error *err)
{
	SCOPED(question_fini) struct question question = { 0 };

	return question_init(&question, call, err) &&
	       print_list(&question, "/kernels", call->operand_count ? call->operands[0] : NULL,
			  "100000", print_kernels, err);
}

static void print_files(const cJSON *list, struct buffer *out)
{
	const cJSON *item;

	cJSON_ArrayForEach(item, json_get(list, "items")) {
		print_column(item, "build_id", 40, out);
		print_column(item, "kind", 10, out);
		print_column(item, "arch", 11, out);
		print_field(item, "", "release", "/", out);
		print_field(item, "", "name", "", out);
		buffer_append_text(out, "\n");
	}
	print_next_page(list, out);
}

static bool run_files(const struct invocation *call, struct error *err)
{
	SCOPED(question_fini) struct question question = { 0 };

	if (!question_init(&question, call, err))
		return false;
	json_add_text(question.parameters, "q", call->operand_count ? call->operands[0] : NULL);
	return print_list(&question, "/files", invocation_flag(call, "release", 0), "100000",
			  print_files, err);
}

static void print_hits(const cJSON *list, struct buffer *out)
{
	const cJSON *item;

	cJSON_ArrayForEach(item, json_get(list, "items")) {
		print_column(item, "kind", 10, out);
		print_field(json_get(item, "parent"), "", "name", ".", out);
		if (cJSON_IsTrue(json_get(item, "nested")))
			buffer_append_text(out, "*.");
		print_field(item, "", "name", "", out);
		if (json_get(item, "offset"))
			buffer_printf(out, " at %" PRIu64, number_of(item, "offset"));
		if (json_get(item, "bit_offset"))
			buffer_printf(out, " at bit %" PRIu64, number_of(item, "bit_offset"));
		buffer_append_text(out, "  in ");
		print_field(item, "", "release", "/", out);
		print_field(item, "", "file", "", out);
		print_field(item, " (", "arch", ")", out);
		if (cJSON_IsTrue(json_get(item, "inlined")))
			buffer_append_text(out, ", inlined");
		buffer_append_text(out, "\n");
	}
	print_next_page(list, out);
	if (cJSON_IsFalse(json_get(list, "complete")))
		buffer_append_text(out, "warning: not every file could be searched yet\n");
}

static bool run_search(const struct invocation *call, struct error *err)
{
	SCOPED(question_fini) struct question question = { 0 };
	AUTO_BUFFER struct buffer text = { 0 };

	if (!invocation_join_operands(call, 0, &text, err) || !question_init(&question, call, err))
		return false;
	json_add_text(question.parameters, "q", buffer_text(&text));
	return print_list(&question, "/search", invocation_flag(call, "release", 0), NULL,
			  print_hits, err);
}

const struct command server_commands[] = {
	{
		"kernels",
		"[RELEASE]",
		0,
		1,
		"list a server's kernels",
		{ LIST_FLAGS },
		run_kernels,
		"# Those for one CPU\n"
		"relinfo kernels --arch amd64\n",
	},
	{
		"files",
		"[TEXT]",
		0,
		1,
		"list a server's files, or those whose names contain TEXT",
		{
			{ "release", 0, "RELEASE", "only in this kernel; a build id will do" },
			{ "kind", 0, "KINDS",
			  "only module, kernel, executable, library or object" },
			LIST_FLAGS,
		},
		run_files,
		"# The running kernel's netfilter modules\n"
		"relinfo files --release \"$(uname -r)\" nf_\n",
	},
	{
		"search",
		"[KIND] TEXT",
		1,
		2,
		"find types, members, functions and variables on a server",
		{
			{ "release", 0, "RELEASE", "only in this kernel; a build id will do" },
			{ "kind", 0, "KINDS", "only these, such as type,member,function" },
			LIST_FLAGS,
		},
		run_search,
		"# Which types have such a member\n"
		"relinfo search --release \"$(uname -r)\" --kind member sk_mark\n",
	},
	{ 0 },
};
