#include "service/derived/deriver.h"

#include "service/lookup/catalog_server.h"
#include "worker/pool/file_client.h"

/* Each holds a descriptor. */
enum {
	EXTRACTED_MAX = 64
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
		    !store_contains(files->store, &key, ENCODING_ZSTD))
			array_push(followers, *neighbour);
	}
	return array_check(followers, err);
}

static bool extract(struct deriver *deriver, const struct located_file *file, struct error *err)
{
	AUTO_ARRAY struct extraction_array followers = { 0 };
	struct deriver_sink sink = { { has_room, keep_extracted }, deriver };
	AUTO(byte_supplier_free) struct byte_supplier *supplier = NULL;
	struct region package;

	deriver_fini(deriver);
	if (!list_followers(deriver->files, file, &followers, err) ||
	    !origin_open(deriver->files->origins, &file->origin, LANE_BACKGROUND, &package,
			 &supplier, err))
		return false;
	sink.sink.supplier = supplier;

	AUTO_CLOSE int fd = package.fd;
	struct extract_job head = {
		.size = package.size,
		.loose = origin_opens_bare(&file->origin),
		.threads = 1,
		.target = { file->member, view_likely(&file->elf.identity) },
	};
	return file_client_extract(deriver->pool, &head, &followers, fd, &sink.sink, err) &&
	       array_check(&deriver->extracted, err);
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

bool deriver_run(struct deriver *deriver, enum derived_kind kind, const struct located_file *file,
		 struct buffer *out, struct error *err)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct derive_job head = { CODE_REFERENCE(derived_formats[kind].make),
				   .identity = file->elf.identity };

	if (!open_entry(deriver, file, &head.key, &entry, err))
		return false;

	struct job job = {
		.handler = run_derive_job,
		.head = BYTES_OF(head),
		.fd = entry.fd,
		.on_message = catalog_server_answer,
		.context = &(struct catalog_server){ deriver->locator, deriver->files },
		.result = out,
	};
	return pool_run(deriver->pool, &job, err);
}
