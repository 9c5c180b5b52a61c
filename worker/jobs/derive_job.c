#include "worker/jobs/derive_job.h"

#include "worker/jobs/index_entry.h"
#include "worker/jobs/shortage.h"

/* A catalog that notes which files it is asked for. */
struct noting_catalog {
	struct remote_catalog remote;
	bool (*open)(struct catalog *self, const struct build_id *id, enum role role,
		     struct debug_file **out, struct error *err);
	struct index_input_array inputs;
	struct error passing; /* why one could not be opened, if it may open later */
};

static bool open_and_note(struct catalog *self, const struct build_id *id, enum role role,
			  struct debug_file **out, struct error *err)
{
	struct noting_catalog *noting = (struct noting_catalog *)self;
	bool found = noting->open(self, id, role, out, err);

	if (!found && err->kind != ERR_NOT_FOUND)
		noting->passing = *err;
	ARRAY_FOREACH(input, &noting->inputs)
		if (input->role == role && build_id_equal(&input->id, id))
			return found;
	array_push(&noting->inputs,
		   (struct index_input){ found ? (*out)->version : 0, *id, (uint8_t)role });
	return found;
}

static void noting_catalog_fini(struct noting_catalog *noting)
{
	remote_catalog_fini(&noting->remote);
	array_fini(&noting->inputs);
}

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

/* Leaves `payload` empty if the file can have no index. */
static bool make_payload(struct noting_catalog *noting, struct debug_file *file,
			 enum index_kind kind, struct buffer *payload, struct error *err)
{
	bool made = derived_formats[kind].make &&
		    derived_formats[kind].make(file, &noting->remote.catalog, payload, err) &&
		    buffer_check(payload, err);

	if (noting->passing.kind != ERR_NONE)
		return fail_with(err, &noting->passing);
	if (!made && error_is_transient(err))
		return false;
	/* Its .dwo files come and go without a change to any key. */
	if (!made || file->skeletons.count)
		buffer_fini(payload);
	return true;
}

static bool send_index(struct noting_catalog *noting, struct debug_file *file, uint32_t kind,
		       const struct store_key *key, struct error *err)
{
	struct worker *worker = noting->remote.worker;
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	AUTO_BUFFER struct buffer payload = { 0 }, body = { 0 };

	err->kind = ERR_NONE;
	if (!make_payload(noting, file, kind, &payload, err) || !array_check(&noting->inputs, err))
		return false;
	index_entry_write(file, &noting->inputs, buffer_bytes(&payload), &body);
	return shortage_check(err) && buffer_check(&body, err) &&
	       stored_from_bytes(&entry, buffer_bytes(&body), key, &worker->workspace.scratch,
				 err) &&
	       channel_send(&worker->channel, TELL_INDEX, BYTES_OF(kind), NO_BYTES, entry.fd, err);
}

bool run_derive_job(struct worker *worker, struct message *job, struct error *err)
{
	SCOPED(noting_catalog_fini) struct noting_catalog noting = { remote_catalog_of(worker) };
	struct catalog *catalog = &noting.remote.catalog;
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	AUTO(debug_file_release) struct debug_file *file = NULL;
	struct derive_job head;

	noting.open = catalog->open;
	catalog->open = open_and_note;
	if (!message_head(job, &head, sizeof head, err) ||
	    !stored_init(&entry, TAKE_FD(job->fd), &head.key, err) ||
	    (entry.encoding != ENCODING_PLAIN && !unpack(&worker->workspace, &entry, err)) ||
	    !debug_file_new(TAKE_FD(entry.fd), entry.plain_size, &head.identity, &worker->workspace,
			    &file, err))
		return false;
	for (uint32_t kind = 0; kind < DERIVED_KIND_COUNT; kind++)
		if (head.kinds & 1U << kind &&
		    !(kind < INDEX_KIND_COUNT
			      ? send_index(&noting, file, kind, &head.index_keys[kind], err)
			      : derived_formats[kind].make(file, catalog, &worker->result, err)))
			return false;
	return true;
}
