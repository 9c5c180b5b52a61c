#include "worker/jobs/query_job.h"

#include <malloc.h>

#include "inspector/warning.h"

/* Leaves an answer that is short in `result`, and a long one in the stream's file. */
static bool print_answer(struct query *query, struct buffer *result, struct error *err)
{
	struct json_stream *stream = query->stream;
	struct spool *text = stream ? &stream->text : NULL;

	if (query->text.size && stream && query->text.size > JSON_STREAM_MEMORY_MAX)
		return writer_write(&text->writer, buffer_bytes(&query->text), err);
	if (query->text.size) {
		buffer_append(result, query->text.data, query->text.size);
		return true;
	}
	if (!stream || !stream->key)
		return json_print(query->answer, result, err);
	if (!json_stream_finish(stream, query->answer, err))
		return false;
	buffer_append(result, text->memory.data, text->memory.size);
	return true;
}

static bool run_query(const struct query_job *head, struct query query, struct buffer *result,
		      struct error *err)
{
	AUTO_JSON cJSON *answer = query.answer = cJSON_CreateObject();

	if (query.stream) {
		json_stream_fini(query.stream);
		*query.stream = json_stream_in(&query.workspace->scratch);
	}

	bool done = CODE_RESOLVE(query_handler *, head->handler)(&query, err) &&
		    buffer_check(&query.text, err);
	AUTO_BUFFER struct buffer text = query.text;

	if (done && *head->warning)
		result_warn(answer, "%s", head->warning);
	buffer_truncate(result, 0);
	buffer_printf(result, "%c", done && text.size ? QUERY_TEXT : QUERY_JSON);
	if (done)
		return print_answer(&query, result, err);
	if (query.stream && query.stream->key)
		cJSON_DeleteItemFromObjectCaseSensitive(answer, query.stream->key);
	if (!json_print(answer, result, err))
		buffer_truncate(result, 0);
	return false;
}

static bool read_body_file(struct message *job, uint64_t size, struct error *err)
{
	void *room = buffer_extend(&job->body, (size_t)size);

	if (job->fd < 0)
		return fail(err, ERR_IO, "the worker has too many open files");
	return buffer_check(&job->body, err) &&
	       region_read((struct region){ job->fd, 0, size }, 0, room, (size_t)size, err);
}

bool run_query_job(struct worker *worker, struct message *job, struct error *err)
{
	SCOPED(remote_catalog_fini) struct remote_catalog remote = remote_catalog_of(worker);
	SCOPED(json_stream_fini)
	struct json_stream stream = json_stream_in(&worker->workspace.scratch);
	size_t length = strlen(buffer_text(&job->body));
	AUTO_JSON cJSON *parameters = NULL;
	struct query_job head;
	bool done;

	if (!message_head(job, &head, sizeof head, err) ||
	    !json_parse(BYTES(job->body.data, length), &parameters, err) ||
	    (head.body_file_size && !read_body_file(job, head.body_file_size, err)))
		return false;
	if (head.no_indexes)
		remote.catalog.open_index = NULL;

	struct query query = {
		.catalog = &remote.catalog,
		.workspace = &worker->workspace,
		.parameters = parameters,
		.body = BYTES(job->body.data + length + 1, job->body.size - length - 1),
		.stream = head.takes_long_answer ? &stream : NULL,
	};
	do
		done = run_query(&head, query, &worker->result, err);
	while (remote_catalog_drop_rejected(&remote) && !head.runs_once);
	if (!done || stream.text.fd < 0)
		return done;
	/* What a long answer took would stay with this worker for good. */
	malloc_trim(0);
	return channel_send(&worker->channel, LONG_ANSWER, NO_BYTES, NO_BYTES, stream.text.fd, err);
}
