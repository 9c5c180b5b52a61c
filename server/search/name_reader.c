#include "server/search/name_reader.h"

#include <fcntl.h>

#include "inspector/search/name_collector.h"
#include "server/catalog_service.h"
#include "server/package_file.h"
#include "server/supply.h"
#include "server/workers/file_jobs.h"
#include "server/workers/pool.h"
#include "server/workers/query_job.h"

/* Each holds a descriptor. */
enum {
	EXTRACTED_MAX = 64
};

/* The descriptor is that of the entry. */
struct names_job {
	struct store_key key;
	struct identity identity;
};

/* Leaves `entry` with the descriptor of an unnamed file that starts with the plain bytes. */
static bool unpack(const struct workspace *workspace, struct stored *entry, struct error *err)
{
	SCOPED(spool_fini) struct spool plain = spool_in(&workspace->scratch);
	SCOPED(stored_reader_fini) struct stored_reader in = { 0 };
	struct region file;

	if (!stored_reader_init(&in, entry, err) ||
	    !spool_fill(&plain, in.plain, entry->plain_size, entry->plain_size, err) ||
	    !spool_as_region(&plain, &file, err))
		return false;
	fd_close(&entry->fd);
	entry->plain_size = file.size;
	entry->fd = fcntl(file.fd, F_DUPFD_CLOEXEC, 0);
	return entry->fd >= 0 || fail_errno(err, "cannot keep the unpacked file");
}

/* Runs in the worker. */
static bool run_names_job(struct worker *worker, struct message *job, struct error *err)
{
	struct remote_catalog remote = remote_catalog_of(worker);
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	AUTO(debug_file_release) struct debug_file *file = NULL;
	struct names_job head;

	return message_head(job, &head, sizeof head, err) &&
	       stored_init(&entry, TAKE_FD(job->fd), &head.key, err) &&
	       (entry.encoding == ENCODING_PLAIN || unpack(&worker->workspace, &entry, err)) &&
	       debug_file_new(TAKE_FD(entry.fd), entry.plain_size, &head.identity,
			      &worker->workspace, &file, err) &&
	       names_collect(file, &remote.catalog, &worker->result, err);
}

struct extracted {
	struct store_key key;
	struct stored entry;
};

void name_reader_fini(struct name_reader *reader)
{
	ARRAY_FOREACH(each, &reader->extracted)
		stored_fini(&each->entry);
	array_fini(&reader->extracted);
}

static bool take_extracted(struct name_reader *reader, const struct store_key *key,
			   struct stored *out)
{
	ARRAY_FOREACH(file, &reader->extracted) {
		if (file->entry.fd >= 0 && memcmp(&file->key, key, sizeof *key) == 0) {
			*out = file->entry;
			file->entry = STORED_NONE;
			return true;
		}
	}
	return false;
}

static bool keep_extracted(void *context, struct channel *channel, struct message *message,
			   struct error *err)
{
	struct name_reader *reader = context;
	uint8_t has_room = reader->extracted.count < EXTRACTED_MAX;

	if (message->type == ASK_WANTED)
		return channel_send(channel, ANSWER, BYTES_OF(has_room), NO_BYTES, -1, err);
	if (!has_room)
		return true;

	struct extracted *file = array_extend(&reader->extracted, 1);
	if (!file)
		return fail_no_memory(err);
	file->entry = STORED_NONE;
	return message_head(message, &file->key, sizeof file->key, err) &&
	       stored_init(&file->entry, TAKE_FD(message->fd), &file->key, err);
}

static bool list_followers(struct server *server, const struct origin *origin,
			   struct extraction_array *followers, struct error *err)
{
	AUTO_ARRAY struct extraction_array all = { 0 };

	if (!origin->loose && !index_list_neighbours(server->index, origin, &all, err))
		return false;
	ARRAY_FOREACH(neighbour, &all) {
		struct store_key key = extraction_key(neighbour);

		if (neighbour->member.number > origin->member.number &&
		    !store_contains(server->store, &key, ENCODING_ZSTD))
			array_push(followers, *neighbour);
	}
	return array_check(followers, err);
}

static bool extract(struct name_reader *reader, const struct origin *origin, struct error *err)
{
	struct server *server = reader->server;
	AUTO_ARRAY struct extraction_array followers = { 0 };
	struct region package;

	name_reader_fini(reader);
	if (!list_followers(server, origin, &followers, err) ||
	    !package_file_open(server, LANE_BACKGROUND, origin->path.text, origin->stamp, &package,
			       err))
		return false;

	AUTO_CLOSE int fd = package.fd;
	struct extract_job head = {
		.size = package.size,
		.loose = origin->loose,
		.threads = 1,
		.target = { origin->member, view_likely(&origin->elf.identity) },
	};
	struct job job = {
		.handler = run_extract_job,
		.head = BYTES_OF(head),
		.body = array_bytes(&followers),
		.fd = fd,
		.on_message = keep_extracted,
		.context = reader,
	};
	return pool_run(server->pools[LANE_BACKGROUND], &job, err);
}

static bool open_entry(struct name_reader *reader, const struct origin *origin,
		       struct store_key *key, struct stored *entry, struct error *err)
{
	const struct variant portable = { .view = VIEW_PORTABLE };
	struct server *server = reader->server;

	*key = supply_key(origin, &portable);
	if (take_extracted(reader, key, entry) ||
	    store_peek(server->store, key, ENCODING_PLAIN, entry, err) ||
	    store_peek(server->store, key, ENCODING_ZSTD, entry, err))
		return true;
	/* A nested archive can only be read from the store. */
	if (origin->member.parent)
		return supply_get(server, origin, &portable, NEED_ZSTD_OR_PLAIN, true, entry, err);
	return extract(reader, origin, err) &&
	       (take_extracted(reader, key, entry) ||
		fail(err, ERR_CRASHED, "the worker did not extract the file"));
}

bool name_reader_read(struct name_reader *reader, const struct origin *origin,
		      struct buffer *records, struct error *err)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct names_job head = { .identity = origin->elf.identity };

	if (!open_entry(reader, origin, &head.key, &entry, err))
		return false;

	struct job job = {
		.handler = run_names_job,
		.head = BYTES_OF(head),
		.fd = entry.fd,
		.on_message = catalog_service_answer,
		.context = &(struct catalog_service){ reader->server },
		.result = records,
	};
	return pool_run(reader->server->pools[LANE_BACKGROUND], &job, err);
}
