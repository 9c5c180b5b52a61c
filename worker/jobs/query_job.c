#include "worker/jobs/query_job.h"

static bool ask_file(struct worker *worker, const struct file_question *question,
		     struct message *message, struct file_answer *answer, struct error *err)
{
	return channel_ask(&worker->channel, ASK_FILE, BYTES_OF(*question), NO_BYTES, message,
			   err) &&
	       message_head(message, answer, sizeof *answer, err);
}

/* Whether the server now has a better copy of a file that `file` was read together with. */
static bool has_outdated_companion(struct worker *worker, const struct debug_file *file)
{
	SCOPED(message_fini) struct message message = MESSAGE_NONE;
	struct file_answer answer;
	struct error ignored;

	ARRAY_FOREACH(companion, &file->companions) {
		struct file_question question = { companion->file->identity.build_id,
						  (uint8_t)companion->role };

		if (ask_file(worker, &question, &message, &answer, &ignored) &&
		    answer.version != companion->file->version)
			return true;
	}
	return false;
}

static bool open_remote(struct catalog *self, const struct build_id *id, enum role role,
			struct debug_file **out, struct error *err)
{
	struct worker *worker = ((struct remote_catalog *)self)->worker;
	SCOPED(message_fini) struct message message = MESSAGE_NONE;
	AUTO(debug_file_release) struct debug_file *opened = NULL;
	struct file_question question = { *id, (uint8_t)role, false };
	struct file_answer answer;

	if (!ask_file(worker, &question, &message, &answer, err))
		return false;
	*out = open_files_find(&worker->open, answer.version);
	if (*out && !has_outdated_companion(worker, *out) &&
	    (!(*out)->skeletons.unread || (*out)->split_version == answer.split_version))
		return true;
	question.wants_contents = true;
	if (!ask_file(worker, &question, &message, &answer, err) ||
	    !debug_file_new(TAKE_FD(message.fd), answer.size, &answer.identity, &worker->workspace,
			    &opened, err))
		return false;
	opened->version = answer.version;
	opened->split_version = answer.split_version;
	if (!array_add(&worker->open, err, opened))
		return false;
	*out = TAKE(opened);
	return true;
}

static bool find_remote(struct catalog *self, const struct file_filter *filter,
			struct identity_array *identities, struct error *err)
{
	SCOPED(message_fini) struct message answer = MESSAGE_NONE;

	if (!channel_ask(&((struct remote_catalog *)self)->worker->channel, ASK_MATCHES,
			 BYTES_OF(*filter), NO_BYTES, &answer, err))
		return false;
	array_append_bytes(identities, answer.body);
	return array_check(identities, err);
}

static bool open_split_remote(struct catalog *self, const struct split_request *request, int *fd,
			      uint64_t *size, struct error *err)
{
	SCOPED(message_fini) struct message answer = MESSAGE_NONE;
	struct split_question question = { request->dwo_id, *request->near };

	if (!channel_ask(&((struct remote_catalog *)self)->worker->channel, ASK_SPLIT,
			 BYTES_OF(question), NO_BYTES, &answer, err) ||
	    !message_head(&answer, size, sizeof *size, err))
		return false;
	*fd = TAKE_FD(answer.fd);
	return true;
}

struct remote_catalog remote_catalog_of(struct worker *worker)
{
	return (struct remote_catalog){ { open_remote, find_remote, open_split_remote }, worker };
}

bool run_query_job(struct worker *worker, struct message *job, struct error *err)
{
	struct remote_catalog remote = remote_catalog_of(worker);
	const char *input = buffer_text(&job->body);
	size_t length = strlen(input);
	AUTO_JSON cJSON *parameters = NULL;
	AUTO_JSON cJSON *answer = cJSON_CreateObject();
	struct query_job head;

	if (!message_head(job, &head, sizeof head, err) ||
	    !json_parse(BYTES(input, length), &parameters, err))
		return false;

	struct query query = {
		.catalog = &remote.catalog,
		.workspace = &worker->workspace,
		.parameters = parameters,
		.body = BYTES(input + length + 1, job->body.size - length - 1),
		.answer = answer,
	};
	bool done = CODE_RESOLVE(query_handler *, head.handler)(&query, err) &&
		    buffer_check(&query.text, err);
	AUTO_BUFFER struct buffer text = query.text;
	bool as_text = done && text.size;

	buffer_printf(&worker->result, "%c", as_text ? QUERY_TEXT : QUERY_JSON);
	if (as_text)
		buffer_append(&worker->result, text.data, text.size);
	return (as_text || json_print(answer, &worker->result, err)) && done;
}
