#include "service/lookup/queries.h"

#include "inspector/oops/oops.h"
#include <stdio.h>

#include "service/lookup/catalog_server.h"
#include "service/lookup/fatal_questions.h"
#include "worker/jobs/query_job.h"

/* A question goes to the worker that has its file open, or else that last had its like. */
static uint64_t affinity_of(query_handler *handler, const cJSON *parameters)
{
	const char *id = json_get_text(parameters, "build_id");

	return id ? hash_text(0, id) : CODE_REFERENCE(handler);
}

struct conversation {
	struct catalog_server *catalog;
	struct query_files *files;
};

static bool on_message(void *context, struct channel *channel, struct message *message,
		       struct error *err)
{
	const struct conversation *conversation = context;

	if (message->type != LONG_ANSWER || !conversation->files)
		return catalog_server_answer(conversation->catalog, channel, message, err);
	fd_close(&conversation->files->answer);
	conversation->files->answer = TAKE_FD(message->fd);
	return conversation->files->answer >= 0 ||
	       fail(err, ERR_IO, "the server has too many open files");
}

bool query_run(const struct query_runner *runner, query_handler *handler, const cJSON *parameters,
	       struct bytes body, struct buffer *result, struct error *err)
{
	return query_run_with_files(runner, handler, parameters, body, NULL, result, err);
}

bool query_run_with_files(const struct query_runner *runner, query_handler *handler,
			  const cJSON *parameters, struct bytes body, struct query_files *files,
			  struct buffer *result, struct error *err)
{
	/* Not json_print(), which would mend the bytes of a name that is not UTF-8. */
	AUTO_FREE char *text = cJSON_PrintUnformatted(parameters);
	AUTO_BUFFER struct buffer input = { 0 };
	SCOPED(catalog_server_fini)
	struct catalog_server catalog = { runner->locator, runner->files,
					  .defers = !runner->is_sweep,
					  .stays_local = runner->is_sweep };
	struct query_job head = { CODE_REFERENCE(handler), runner->files->no_indexes,
				  runner->is_sweep, .body_file_size = files ? files->body.size : 0,
				  .takes_long_answer = files != NULL };
	bool done;

	if (!text)
		return fail_no_memory(err);
	buffer_append(&input, text, strlen(text) + 1);
	buffer_append(&input, body.data, body.size);

	struct job job = {
		.handler = run_query_job,
		.head = BYTES_OF(head),
		.body = buffer_bytes(&input),
		.fd = head.body_file_size ? files->body.fd : -1,
		.affinity = affinity_of(handler, parameters),
		.disassembles = handler == query_oops,
		.on_message = on_message,
		.context = &(struct conversation){ &catalog, files },
		.result = result,
		.dropping = DROP_ALWAYS,
	};
	struct question_run question = { head.handler, job.body, text };
	if (!buffer_check(&input, err))
		return false;
	do {
		if (catalog.upstream.inquiry.silent)
			snprintf(head.warning, sizeof head.warning, INQUIRY_INCOMPLETE "%s",
				 inquiry_warning(&catalog.upstream.inquiry).text);
		buffer_truncate(result, 0);
		done = fatal_questions_guard(runner->failures, runner->files->metrics, &question,
					     runner->pool, &job, err);
	} while (catalog_server_await(&catalog));
	/* Only now, so that building them takes nothing from the question. */
	ARRAY_FOREACH(id, &catalog.unindexed)
		index_queue_add(runner->unindexed, id);
	if (catalog.unfetched.kind != ERR_NONE) {
		buffer_truncate(result, 0);
		return fail_with(err, &catalog.unfetched);
	}
	return done && (result->size || fail(err, ERR_CRASHED, "the worker gave no answer"));
}
