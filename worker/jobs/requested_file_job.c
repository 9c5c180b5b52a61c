#include "worker/jobs/requested_file_job.h"

static bool ask_for_base(const struct derived_request *request, const struct build_id *kernel,
			 struct derived_file *out, struct error *err)
{
	SCOPED(message_fini) struct message message = MESSAGE_NONE;
	struct worker *worker = request->context;
	struct base_answer answer;

	if (!channel_ask(&worker->channel, ASK_BASE, BYTES_OF(*kernel), NO_BYTES, &message, err) ||
	    !message_head(&message, &answer, sizeof answer, err))
		return false;
	out->note = answer.note;

	void *room = buffer_extend(&out->contents, (size_t)answer.size);
	return buffer_check(&out->contents, err) &&
	       region_read((struct region){ message.fd, 0, answer.size }, 0, room,
			   (size_t)answer.size, err);
}

static bool make(struct remote_catalog *remote, const struct requested_file_job *head,
		 struct error *err)
{
	SCOPED(derived_file_fini) struct derived_file file = { 0 };
	struct worker *worker = remote->worker;
	struct derived_request request = {
		.catalog = &remote->catalog,
		.workspace = &worker->workspace,
		.id = head->id,
		.kernel = head->kernel,
		.get_base = head->is_base ? NULL : ask_for_base,
		.context = worker,
	};

	if (!derived_formats[head->kind].make_file(&request, &file, err))
		return false;
	buffer_append(&file.contents, &file.note, sizeof file.note);
	buffer_fini(&worker->result);
	worker->result = file.contents;
	file.contents = (struct buffer){ 0 };
	return buffer_check(&worker->result, err);
}

bool run_requested_file_job(struct worker *worker, struct message *job, struct error *err)
{
	SCOPED(remote_catalog_fini) struct remote_catalog remote = remote_catalog_of(worker);
	struct requested_file_job head;
	bool done;

	if (!message_head(job, &head, sizeof head, err))
		return false;
	if (head.no_indexes)
		remote.catalog.open_index = NULL;
	do
		done = make(&remote, &head, err);
	while (remote_catalog_drop_rejected(&remote));
	return done;
}
