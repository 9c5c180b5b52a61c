#include "worker/jobs/derive_job.h"

#include "worker/jobs/query_job.h"

/* Leaves `entry` with the descriptor of an unnamed file that starts with the plain bytes. */
static bool unpack(const struct workspace *workspace, struct stored *entry, struct error *err)
{
	SCOPED(spool_fini) struct spool plain = spool_in(&workspace->scratch);
	SCOPED(stored_reader_fini) struct stored_reader in = { 0 };
	struct region file;

	if (!stored_reader_init(&in, entry, err) ||
	    !spool_fill(&plain, in.plain, entry->plain_size, entry->plain_size, err) ||
	    !spool_take_file(&plain, &file, err))
		return false;
	fd_close(&entry->fd);
	entry->plain_size = file.size;
	entry->fd = file.fd;
	return true;
}

bool run_derive_job(struct worker *worker, struct message *job, struct error *err)
{
	struct remote_catalog remote = remote_catalog_of(worker);
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	AUTO(debug_file_release) struct debug_file *file = NULL;
	struct derive_job head;

	return message_head(job, &head, sizeof head, err) &&
	       stored_init(&entry, TAKE_FD(job->fd), &head.key, err) &&
	       (entry.encoding == ENCODING_PLAIN || unpack(&worker->workspace, &entry, err)) &&
	       debug_file_new(TAKE_FD(entry.fd), entry.plain_size, &head.identity,
			      &worker->workspace, &file, err) &&
	       CODE_RESOLVE(derive_function *, head.function)(file, &remote.catalog,
							      &worker->result, err);
}
