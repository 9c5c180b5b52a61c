#include "worker/jobs/remote_catalog.h"

#include <sys/stat.h>
#include <time.h>

#include "worker/jobs/index_entry.h"

enum {
	RETRY_SECONDS = 24 * 60 * 60
};

struct opened_index {
	struct debug_file *file; /* the worker holds it */
	struct index_question question;
};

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

/* A file that cannot be asked about just now has not changed, for all that is known. */
static bool inputs_are_current(struct worker *worker, const struct index_entry *entry)
{
	SCOPED(message_fini) struct message message = MESSAGE_NONE;
	struct file_answer answer;
	struct error cause;

	for (size_t i = 0; i < entry->input_count; i++) {
		const struct index_input *input = &entry->inputs[i];
		struct file_question question = { input->id, input->role };

		if (ask_file(worker, &question, &message, &answer, &cause)
			    ? answer.version != input->version
			    : cause.kind == ERR_NOT_FOUND && input->version)
			return false;
	}
	return true;
}

static void tell_unusable(struct worker *worker, struct index_question question)
{
	SCOPED(message_fini) struct message answer = MESSAGE_NONE;
	struct error expected;

	question.is_unusable = true;
	(void)!channel_ask(&worker->channel, ASK_INDEX, BYTES_OF(question), NO_BYTES, &answer,
			   &expected);
}

/* What kept an index from being made, such as a killed worker or a busy machine, may pass. */
static bool is_time_to_retry(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && time(NULL) - status.st_mtime > RETRY_SECONDS;
}

/* *out is NULL if the file can have no index. ERR_BAD_INPUT if it must be made again. */
static bool open_index_entry(struct worker *worker, int fd, const struct file_answer *answer,
			     struct debug_file **out, struct error *err)
{
	AUTO(debug_file_release) struct debug_file *opened = NULL;
	SCOPED(mapping_fini) struct mapping mapped = { 0 };
	struct index_entry entry;

	*out = NULL;
	if (!answer->size)
		return !is_time_to_retry(fd) || fail(err, ERR_BAD_INPUT, "it is to be tried again");
	if (!mapping_init(&mapped, fd, answer->size, false, err) ||
	    !index_entry_read(BYTES(mapped.data, mapped.size), &entry, err))
		return false;
	if (!inputs_are_current(worker, &entry))
		return fail(err, ERR_BAD_INPUT, "a file that it was made with has changed");
	*out = open_files_find(&worker->open, answer->version);
	if (*out || !entry.index_offset)
		return true;
	if (!file_index_open(&mapped, entry.index_offset, &answer->identity, &worker->workspace,
			     &opened, err) ||
	    !array_add(&worker->open, err, opened))
		return false;
	opened->version = answer->version;
	*out = TAKE(opened);
	return true;
}

static bool open_index_remote(struct catalog *self, const struct build_id *id, enum index_kind kind,
			      struct debug_file **out)
{
	struct remote_catalog *remote = (struct remote_catalog *)self;
	SCOPED(message_fini) struct message message = MESSAGE_NONE;
	struct index_question question = { *id, (uint8_t)kind };
	struct file_answer answer;
	struct error cause;

	if (!channel_ask(&remote->worker->channel, ASK_INDEX, BYTES_OF(question), NO_BYTES,
			 &message, &cause) ||
	    !message_head(&message, &answer, sizeof answer, &cause))
		return false;
	if (open_index_entry(remote->worker, message.fd, &answer, out, &cause))
		return *out &&
		       array_add(&remote->indexes, &cause, (struct opened_index){ *out, question });
	if (cause.kind == ERR_BAD_INPUT)
		tell_unusable(remote->worker, question);
	return false;
}

struct remote_catalog remote_catalog_of(struct worker *worker)
{
	return (struct remote_catalog){
		{ open_remote, find_remote, open_split_remote, open_index_remote }, worker
	};
}

void remote_catalog_fini(struct remote_catalog *remote)
{
	array_fini(&remote->indexes);
}

bool remote_catalog_drop_rejected(struct remote_catalog *remote)
{
	bool any = false;

	ARRAY_FOREACH(opened, &remote->indexes) {
		if (!opened->file->is_rejected)
			continue;
		any = true;
		tell_unusable(remote->worker, opened->question);
	}
	if (any)
		remote->catalog.open_index = NULL;
	array_fini(&remote->indexes);
	return any;
}
