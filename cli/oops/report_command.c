#include "cli/oops/report_command.h"

#include "cli/client/served_files.h"
#include "inspector/oops/oops.h"

enum {
	SOURCE_SIZE_MAX = 64 << 20
};

static bool read_source(void *context, const struct build_id *id, const char *path,
			struct buffer *out, struct error *err)
{
	struct question *question = context;
	const struct client *client;
	struct debug_file *file;

	/* A path that a server gave says nothing of this machine's files. */
	if (catalog_open_either(&question->local.catalog, id, ROLE_DEBUGINFO, &file, err) &&
	    file_read(path, SOURCE_SIZE_MAX, out, err))
		return true;
	if (!question_has_server(question))
		return fail(err, ERR_NOT_FOUND, "it cannot be read here, and no server is named");
	buffer_truncate(out, 0);
	if (question_server(question, &client, err) &&
	    served_files_read_source(client, id, path, out, err))
		return true;
	return err->kind == ERR_NOT_FOUND &&
	       fail(err, ERR_NOT_FOUND, "the server does not have it");
}

struct report_options report_options_of(struct question *question)
{
	return (struct report_options){
		.colours = report_may_colour(),
		.all = invocation_flag(question->call, "all", 0),
		.read_source = read_source,
		.context = question,
	};
}

static bool ask_with_explain(struct question *question, struct answer *answer, struct error *err)
{
	json_add_text(question->parameters, "explain", "1");
	if (question_ask(question, query_oops, answer, err))
		return true;
	/* An older server can still give the frames. */
	if (err->kind != ERR_BAD_REQUEST || !strstr(err->message, "unknown parameter 'explain'"))
		return false;
	cJSON_DeleteItemFromObjectCaseSensitive(question->parameters, "explain");
	return question_ask(question, query_oops, answer, err);
}

bool report_command_is_wanted(const struct invocation *call)
{
	return invocation_flag(call, "report", 0) || invocation_flag(call, "all", 0) ||
	       (isatty(STDOUT_FILENO) && !invocation_flag(call, "plain", 0) &&
		!invocation_flag(call, "json", 0));
}

bool report_command_print(struct question *question, answer_printer *plain, struct error *err)
{
	struct report_options options = report_options_of(question);
	SCOPED(answer_fini) struct answer answer = { 0 };
	AUTO_BUFFER struct buffer out = { 0 };

	if (!ask_with_explain(question, &answer, err))
		return false;
	if (!json_get(answer.json, "reports") || invocation_flag(question->call, "json", 0))
		return answer_print(&answer, question->call, plain, err);
	return report_print(answer.json, &options, &out, err) &&
	       fd_write(STDOUT_FILENO, buffer_bytes(&out), err);
}
