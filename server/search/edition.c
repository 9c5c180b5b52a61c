#include "server/search/edition.h"

#include "base/log.h"
#include "server/supply.h"

void edition_fini(struct edition *edition)
{
	buffer_fini(&edition->memory);
	mapping_fini(&edition->stored);
	*edition = (struct edition){ 0 };
}

bool edition_misses_files(const struct edition *edition)
{
	for (uint32_t i = 0; i < edition->index.counts.file_count; i++)
		if (edition->index.files[i].digest == DIGEST_OF_MISSING)
			return true;
	return false;
}

static bool map_entry(struct edition *edition, const struct stored *entry, struct error *err)
{
	struct mapping *stored = &edition->stored;

	return mapping_init(stored, entry->fd, entry->body_size, false, err) &&
	       name_index_init(&edition->index, BYTES(stored->data, stored->size), err);
}

bool edition_load(struct edition *edition, struct store *store, const struct store_key *key)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct error err;

	*edition = (struct edition){ .key = *key };
	if (store_open(store, key, ENCODING_PLAIN, true, &entry, NULL, &err) &&
	    map_entry(edition, &entry, &err))
		return true;
	if (err.kind == ERR_BAD_INPUT) {
		log_line(LOG_WARNING, "%s; it will be made again", err.message);
		store_remove(store, key, ENCODING_PLAIN);
	}
	edition_fini(edition);
	return false;
}

static struct bytes bytes_of(const struct edition *edition)
{
	return edition->stored.data ? BYTES(edition->stored.data, edition->stored.size)
				    : buffer_bytes(&edition->memory);
}

static bool store_wants(struct server *server, const struct edition *edition)
{
	return edition->key.content.size && !edition_misses_files(edition) &&
	       !store_contains(server->store, &edition->key, ENCODING_PLAIN) &&
	       supply_has_spare_room(server, bytes_of(edition).size, ADMIT_LIKELY);
}

static bool write_out(const struct edition *edition, struct server *server, struct stored *entry)
{
	struct error err;

	if (!stored_from_bytes(entry, bytes_of(edition), &edition->key, &server->workspace.scratch,
			       &err)) {
		log_line(LOG_DEBUG, "cannot write a search index: %s", err.message);
		return false;
	}
	if (store_wants(server, edition))
		store_admit(server->store, &edition->key, entry, ADMIT_LIKELY);
	return true;
}

void edition_save(const struct edition *edition, struct server *server)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;

	if (store_wants(server, edition))
		write_out(edition, server, &entry);
}

void edition_move_to_disk(struct edition *edition, struct server *server)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct edition moved = { .key = edition->key };
	struct error ignored;

	if (write_out(edition, server, &entry) && map_entry(&moved, &entry, &ignored)) {
		edition_fini(edition);
		*edition = moved;
	} else {
		edition_fini(&moved);
	}
}
