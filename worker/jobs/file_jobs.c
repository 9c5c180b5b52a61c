#include "worker/jobs/file_jobs.h"

#include "base/tasks.h"
#include "indexer/package/declared_ids.h"
#include "indexer/package/extract.h"
#include "indexer/package/scan.h"
#include "worker/jobs/arriving_input.h"

enum {
	RECORDS_BATCH = 256 << 10
};

/* A preparer whose store is in the server. */
struct remote_preparer {
	struct store_port port;
	struct worker *worker;
	struct preparer preparer;
};

static bool ask_wanted(struct store_port *self, const struct store_key *key, bool *wanted,
		       struct error *err)
{
	struct worker *worker = ((struct remote_preparer *)self)->worker;
	SCOPED(message_fini) struct message answer = MESSAGE_NONE;
	uint8_t yes;

	if (!channel_ask(&worker->channel, ASK_WANTED, BYTES_OF(*key),
			 buffer_bytes(&worker->result), &answer, err) ||
	    !message_head(&answer, &yes, sizeof yes, err))
		return false;
	buffer_truncate(&worker->result, 0);
	*wanted = yes;
	return true;
}

static bool tell_prepared(struct store_port *self, const struct store_key *key, int fd,
			  struct error *err)
{
	return channel_send(&((struct remote_preparer *)self)->worker->channel, TELL_PREPARED,
			    BYTES_OF(*key), NO_BYTES, fd, err);
}

static bool remote_preparer_init(struct remote_preparer *remote, struct worker *worker,
				 unsigned threads, struct error *err)
{
	remote->port = (struct store_port){ ask_wanted, tell_prepared };
	remote->worker = worker;
	return preparer_init(&remote->preparer, &worker->workspace, &remote->port, threads, err);
}

static void remote_preparer_fini(struct remote_preparer *remote)
{
	if (remote->worker)
		preparer_fini(&remote->preparer);
}

/* Records gather in the job's result, and go out early with other messages. */
struct scan_reporter {
	struct scan_output output;
	struct worker *worker;
	double reported;
};

static bool tell_progress(struct scan_output *self, double share, struct error *err)
{
	struct scan_reporter *reporter = (struct scan_reporter *)self;
	struct buffer *records = &reporter->worker->result;

	if (records->size < RECORDS_BATCH && share < reporter->reported + 0.01)
		return true;
	reporter->reported = share;
	if (!channel_send(&reporter->worker->channel, TELL_PROGRESS, BYTES_OF(share),
			  buffer_bytes(records), -1, err))
		return false;
	buffer_truncate(records, 0);
	return true;
}

bool run_scan_job(struct worker *worker, struct message *job, struct error *err)
{
	SCOPED(remote_preparer_fini) struct remote_preparer remote = { 0 };
	struct buffer_writer records = buffer_writer_to(&worker->result);
	struct scan_reporter reporter = { { &records.writer, tell_progress }, worker, 0 };
	SCOPED(arriving_input_fini) struct arriving_input arriving = { 0 };
	struct scan_job head;

	if (!message_head(job, &head, sizeof head, err) ||
	    !remote_preparer_init(&remote, worker, head.threads, err))
		return false;

	struct scan_input input = {
		{ job->fd, 0, head.size }, buffer_text(&job->body), head.loose,       head.mtime,
		head.key_namespace,        head.may_be_loose,       head.plain_budget
	};
	if (head.is_arriving)
		arriving_input_init(&arriving, &worker->channel, job->fd);
	return scan_package(&input, &remote.preparer, &reporter.output, err);
}

bool run_extract_job(struct worker *worker, struct message *job, struct error *err)
{
	SCOPED(remote_preparer_fini) struct remote_preparer remote = { 0 };
	AUTO_ARRAY struct extraction_array neighbours = { 0 };
	SCOPED(arriving_input_fini) struct arriving_input arriving = { 0 };
	struct extract_job head;

	if (!message_head(job, &head, sizeof head, err))
		return false;
	if (head.is_arriving)
		arriving_input_init(&arriving, &worker->channel, job->fd);
	array_append_bytes(&neighbours, job->body);
	return array_check(&neighbours, err) &&
	       remote_preparer_init(&remote, worker, head.threads, err) &&
	       extract_member((struct region){ job->fd, 0, head.size }, head.loose, &head.target,
			      neighbours.items, neighbours.count, &remote.preparer, err);
}

bool run_declared_ids_job(struct worker *worker, struct message *job, struct error *err)
{
	AUTO_ARRAY struct build_id_array ids = { 0 };
	uint64_t size;

	if (!message_head(job, &size, sizeof size, err) ||
	    !package_declared_ids((struct region){ job->fd, 0, size }, &ids, err))
		return false;
	buffer_append(&worker->result, ids.items, array_bytes(&ids).size);
	return true;
}

bool run_convert_job(struct worker *worker, struct message *job, struct error *err)
{
	SCOPED(remote_preparer_fini) struct remote_preparer remote = { 0 };
	SCOPED(stored_fini) struct stored source = STORED_NONE;
	struct convert_job head;

	if (!message_head(job, &head, sizeof head, err) ||
	    !stored_init(&source, TAKE_FD(job->fd), &head.source, err) ||
	    !remote_preparer_init(&remote, worker, cpu_count(), err))
		return false;
	if (head.how == CONVERT_TO_LINKED) {
		SCOPED(layout_fini) struct layout layout = { head.base };

		array_append_bytes(&layout.sections, job->body);
		return array_check(&layout.sections, err) &&
		       prepare_linked(&remote.preparer, &source, &layout, &head.result, err);
	}
	if (head.how == CONVERT_TO_SECTION)
		return prepare_section(&remote.preparer, &source, buffer_text(&job->body),
				       &head.result, err);
	return prepare_copy(&remote.preparer, &source,
			    head.how == CONVERT_TO_ZSTD ? ENCODING_ZSTD : ENCODING_PLAIN,
			    &head.result, err);
}
