#include "service/derived/deriver.h"

#include "base/log.h"
#include "service/files/extraction_outcome.h"
#include "service/lookup/catalog_server.h"
#include "worker/jobs/derive_job.h"
#include "worker/pool/file_client.h"

enum {
	EXTRACTED_MAX = 64, /* each holds a descriptor */
	INDEX_SHARE = 32,   /* a file is about this many times as large as one of its indexes */
};

struct extracted {
	struct store_key key;
	struct stored entry;
};

struct deriver_sink {
	struct entry_sink sink;
	struct deriver *deriver;
};

void deriver_fini(struct deriver *deriver)
{
	ARRAY_FOREACH(file, &deriver->extracted)
		stored_fini(&file->entry);
	array_fini(&deriver->extracted);
}

static bool take_extracted(struct deriver *deriver, const struct store_key *key, struct stored *out)
{
	ARRAY_FOREACH(file, &deriver->extracted)
		if (file->entry.fd >= 0 && store_key_equal(&file->key, key)) {
			*out = stored_take(&file->entry);
			return true;
		}
	return false;
}

static bool has_room(struct entry_sink *self, const struct store_key *key)
{
	return ((struct deriver_sink *)self)->deriver->extracted.count < EXTRACTED_MAX;
}

static void keep_extracted(struct entry_sink *self, const struct store_key *key,
			   struct stored *entry)
{
	struct deriver *deriver = ((struct deriver_sink *)self)->deriver;
	struct extracted *file = has_room(self, key) ? array_extend(&deriver->extracted, 1) : NULL;

	if (file)
		*file = (struct extracted){ *key, stored_take(entry) };
}

static bool list_followers(const struct file_cache *files, const struct located_file *file,
			   struct extraction_array *followers, struct error *err)
{
	AUTO_ARRAY struct extraction_array all = { 0 };

	if (!origin_opens_bare(&file->origin) &&
	    !index_list_neighbours(files->index, file, &all, err))
		return false;
	ARRAY_FOREACH(neighbour, &all) {
		struct store_key key = extraction_key(neighbour);

		if (neighbour->member.number > file->member.number &&
		    !store_contains_any(files->store, &key))
			array_push(followers, *neighbour);
	}
	return array_check(followers, err);
}

static bool extract(struct deriver *deriver, const struct located_file *file, struct error *err)
{
	AUTO_ARRAY struct extraction_array followers = { 0 };
	struct deriver_sink sink = { { has_room, keep_extracted }, deriver };
	AUTO(byte_supplier_free) struct byte_supplier *supplier = NULL;
	struct origin origin = origin_as_touched(&file->origin);
	struct region package;

	deriver_fini(deriver);
	if (!list_followers(deriver->files, file, &followers, err))
		return false;
	if (!origin_open(deriver->files->origins, &origin, LANE_BACKGROUND, &package, &supplier,
			 err)) {
		extraction_explain_failure(deriver->files->origins, file, err);
		return false;
	}
	sink.sink.supplier = supplier;

	AUTO_CLOSE int fd = package.fd;
	struct extract_job head = {
		.size = package.size,
		.loose = origin_opens_bare(&file->origin),
		.threads = 1,
		.target = { file->member, view_likely(&file->elf.identity) },
	};
	if (!file_client_extract(deriver->pool, &head, &followers, fd, &sink.sink, err)) {
		extraction_explain_failure(deriver->files->origins, file, err);
		return false;
	}
	extraction_succeeded(deriver->files->origins, file);
	return array_check(&deriver->extracted, err);
}

static bool open_entry(struct deriver *deriver, const struct located_file *file,
		       struct store_key *key, struct stored *entry, struct error *err)
{
	const struct variant portable = { .view = VIEW_PORTABLE };
	const struct file_cache *files = deriver->files;

	*key = file_cache_key(file, &portable);
	if (take_extracted(deriver, key, entry) ||
	    store_peek(files->store, key, ENCODING_PLAIN, entry, err) ||
	    store_peek(files->store, key, ENCODING_ZSTD, entry, err))
		return true;
	/* A nested archive can only be read from the store. */
	if (file->member.parent)
		return file_cache_get(files, file, &portable, NEED_ZSTD_OR_PLAIN, true, entry, err);
	return extract(deriver, file, err) &&
	       (take_extracted(deriver, key, entry) ||
		fail(err, ERR_CRASHED, "the worker did not extract the file"));
}

struct derivation {
	struct catalog_server catalog;
	struct derive_job head; /* `kinds` loses each index that arrives */
	enum admission admission;
};

static void derivation_fini(struct derivation *run)
{
	catalog_server_fini(&run->catalog);
}

/* So that what is too much for a worker, or for the store, is not tried at every question. */
static void note_failure(struct derivation *run, enum index_kind kind)
{
	const struct file_cache *files = run->catalog.files;
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct error ignored;

	if (stored_from_bytes(&entry, NO_BYTES, &run->head.index_keys[kind],
			      &files->origins->workers->config.workspace.scratch, &ignored))
		store_admit(files->store, &run->head.index_keys[kind], &entry, run->admission);
}

static bool on_message(void *context, struct channel *channel, struct message *message,
		       struct error *err)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct derivation *run = context;
	struct store *store = run->catalog.files->store;
	uint32_t kind;

	if (message->type != TELL_INDEX)
		return catalog_server_answer(&run->catalog, channel, message, err);
	if (!message_head(message, &kind, sizeof kind, err))
		return false;
	if (kind >= INDEX_KIND_COUNT || !(run->head.kinds & 1U << kind))
		return fail(err, ERR_CRASHED, "the worker made an index that it was not asked for");
	if (!stored_init(&entry, TAKE_FD(message->fd), &run->head.index_keys[kind], err))
		return false;
	if (!store_admit(store, &run->head.index_keys[kind], &entry, run->admission) &&
	    entry.body_size > store_usage(store).limit / 2)
		note_failure(run, kind);
	run->head.kinds &= ~(1U << kind);
	return true;
}

static bool derive(struct deriver *deriver, uint32_t kinds, enum admission admission,
		   const struct located_file *file, struct buffer *out, struct error *err)
{
	struct store *store = deriver->files->store;
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	SCOPED(derivation_fini)
	struct derivation run = { { deriver->locator, deriver->files },
				  { .identity = file->elf.identity, .kinds = kinds },
				  admission };

	for (enum index_kind kind = 0; kind < INDEX_KIND_COUNT && !deriver->files->no_indexes;
	     kind++) {
		run.head.index_keys[kind] = file_index_key(deriver->files, file, kind);
		if (!store_contains(store, &run.head.index_keys[kind], ENCODING_PLAIN) &&
		    failure_memo_check(deriver->failures,
				       store_key_hash(&run.head.index_keys[kind]), err) &&
		    store_has_room(store, file->member.content.size / INDEX_SHARE, admission, true))
			run.head.kinds |= 1U << kind;
	}
	if (!run.head.kinds)
		return true;
	if (!open_entry(deriver, file, &run.head.key, &entry, err))
		return false;

	struct job job = {
		.handler = run_derive_job,
		.head = BYTES_OF(run.head),
		.fd = entry.fd,
		.on_message = on_message,
		.context = &run,
		.result = out,
	};
	/* They are made in order, so the first that is left is the one that failed. */
	while (run.head.kinds && !pool_run(deriver->pool, &job, err)) {
		unsigned failed = (unsigned)__builtin_ctz(run.head.kinds | 1U << INDEX_KIND_COUNT);

		if (failed == INDEX_KIND_COUNT ||
		    (error_is_transient(err) && !error_is_shortage(err)))
			return false;
		log_line(LOG_WARNING, "%s gets no index of %s for now: %s", file->name.text,
			 derived_formats[failed].name, err->message);
		if (error_is_shortage(err))
			failure_memo_note(deriver->failures,
					  store_key_hash(&run.head.index_keys[failed]), err);
		else
			note_failure(&run, failed);
		run.head.kinds &= ~(1U << failed);
	}
	return true;
}

bool deriver_run(struct deriver *deriver, enum derived_kind kind, const struct located_file *file,
		 struct buffer *out, struct error *err)
{
	return derive(deriver, 1U << kind, ADMIT_INDEX, file, out, err);
}

bool deriver_make_indexes(struct deriver *deriver, const struct located_file *file,
			  struct error *err)
{
	return derive(deriver, 0, ADMIT_REQUESTED, file, NULL, err);
}
