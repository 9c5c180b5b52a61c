#include "service/search/snapshot.h"

#include "base/log.h"

void snapshot_fini(struct search_snapshot *snapshot)
{
	buffer_fini(&snapshot->memory);
	if (snapshot->stored.data)
		close(snapshot->fd);
	mapping_fini(&snapshot->stored);
	*snapshot = (struct search_snapshot){ 0 };
}

bool snapshot_is_intact(const struct search_snapshot *snapshot)
{
	return !snapshot->stored.data || stamp_equal(snapshot->stamp, stamp_of_fd(snapshot->fd));
}

bool snapshot_misses_files(const struct search_snapshot *snapshot)
{
	for (uint32_t i = 0; i < snapshot->index.counts.file_count; i++)
		if (snapshot->index.files[i].digest == DIGEST_OF_MISSING)
			return true;
	return false;
}

static bool map_entry(struct search_snapshot *snapshot, struct stored *entry, struct error *err)
{
	struct mapping *stored = &snapshot->stored;

	if (!mapping_init(stored, entry->fd, entry->body_size, false, err))
		return false;
	snapshot->stamp = stamp_of_fd(entry->fd);
	snapshot->fd = stored->data ? TAKE_FD(entry->fd) : -1;
	return name_index_init(&snapshot->index, BYTES(stored->data, stored->size), err);
}

bool snapshot_load(struct search_snapshot *snapshot, struct store *store,
		   const struct store_key *key)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct error err;

	*snapshot = (struct search_snapshot){ .key = *key };
	if (store_open(store, key, ENCODING_PLAIN, true, &entry, NULL, &err) &&
	    map_entry(snapshot, &entry, &err))
		return true;
	if (err.kind == ERR_BAD_INPUT) {
		log_line(LOG_WARNING, "%s; it will be made again", err.message);
		store_remove(store, key, ENCODING_PLAIN);
	}
	snapshot_fini(snapshot);
	return false;
}

static struct bytes bytes_of(const struct search_snapshot *snapshot)
{
	return snapshot->stored.data ? BYTES(snapshot->stored.data, snapshot->stored.size)
				     : buffer_bytes(&snapshot->memory);
}

static bool store_wants(const struct search_context *context,
			const struct search_snapshot *snapshot)
{
	return snapshot->key.content.size && snapshot_is_intact(snapshot) &&
	       !snapshot_misses_files(snapshot) &&
	       !store_contains(context->store, &snapshot->key, ENCODING_PLAIN) &&
	       store_has_room(context->store, bytes_of(snapshot).size, ADMIT_INDEX, true);
}

static bool write_out(const struct search_snapshot *snapshot, const struct search_context *context,
		      struct stored *entry)
{
	struct error err;

	if (!stored_from_bytes(entry, bytes_of(snapshot), &snapshot->key,
			       &context->workers->workspace.scratch, &err)) {
		log_line(LOG_DEBUG, "cannot write a search index: %s", err.message);
		return false;
	}
	if (store_wants(context, snapshot))
		store_admit(context->store, &snapshot->key, entry, ADMIT_INDEX);
	return true;
}

void snapshot_save(const struct search_snapshot *snapshot, const struct search_context *context)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;

	if (store_wants(context, snapshot))
		write_out(snapshot, context, &entry);
}

void snapshot_move_to_disk(struct search_snapshot *snapshot, const struct search_context *context)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct search_snapshot moved = { .key = snapshot->key };
	struct error ignored;

	if (write_out(snapshot, context, &entry) && map_entry(&moved, &entry, &ignored)) {
		snapshot_fini(snapshot);
		*snapshot = moved;
	} else {
		snapshot_fini(&moved);
	}
}
