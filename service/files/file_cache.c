/*
 * Only the original and portable views come from a package. All else is made from another entry,
 * which may in turn have to be made: a section from a plain copy, a plain copy from the zstd one,
 * the linked view from the portable one, and a member of a nested archive from that archive.
 */
#include "service/files/file_cache.h"

#include "base/log.h"
#include "indexer/digest.h"
#include "service/files/extraction_outcome.h"
#include "worker/pool/file_client.h"

/* The work outlives the client that started it, so it has copies of everything. */
struct prepare_request {
	struct entry_sink sink;
	const struct file_cache *cache;
	struct located_file file;
	struct variant variant; /* points to the two below */
	struct layout layout;
	char *section;
	struct store_key key;
	enum encoding encoding;
	enum admission admission;
	struct shared_work *work;
};

static struct variant variant_in_effect(const struct located_file *file,
					const struct variant *variant)
{
	struct variant effective = *variant;

	effective.view = view_in_effect(variant->view, &file->elf.identity);
	if (effective.view != VIEW_LINKED)
		effective.layout = NULL;
	return effective;
}

struct store_key file_cache_key(const struct located_file *file, const struct variant *variant)
{
	struct variant effective = variant_in_effect(file, variant);

	return store_key_of(&file->member, &effective);
}

/* Neighbours get only a processor that no request needs. */
static bool wants_neighbour(struct entry_sink *self, const struct store_key *key)
{
	const struct file_cache *cache = ((struct prepare_request *)self)->cache;

	return pool_load(cache->pool) <= cpu_count() &&
	       store_has_room(cache->store, key->content.size / 4, ADMIT_LIKELY, true);
}

static void take_entry(struct entry_sink *self, const struct store_key *key, struct stored *entry)
{
	struct prepare_request *request = (struct prepare_request *)self;
	bool is_target = store_key_equal(key, &request->key);

	store_admit(request->cache->store, key, entry,
		    is_target ? request->admission : ADMIT_LIKELY);
	if (!is_target)
		return;
	open_entries_add(request->cache->open, key, entry);
	shared_work_deliver(request->work, entry);
}

static bool convert(struct prepare_request *request, enum conversion how,
		    const struct variant *from, enum encoding_need need, struct error *err)
{
	SCOPED(stored_fini) struct stored source = STORED_NONE;
	struct convert_job job = {
		.how = how,
		.source = file_cache_key(&request->file, from),
		.result = request->key,
		.base = request->layout.base,
	};
	struct bytes body = how == CONVERT_TO_SECTION ? BYTES_OF_TEXT(request->section)
						      : array_bytes(&request->layout.sections);

	return file_cache_get(request->cache, &request->file, from, need, true, &source, err) &&
	       file_client_convert(request->cache->pool, &job, body, source.fd, &request->sink,
				   err);
}

static bool open_original(const struct file_cache *cache, const struct located_file *file,
			  struct stored *holder, struct region *container, struct error *err)
{
	if (!file_cache_get(cache, file, &(struct variant){ .view = VIEW_ORIGINAL }, NEED_PLAIN,
			    true, holder, err))
		return false;
	*container = stored_body(holder);
	return true;
}

/* A member with the key of an archive around it would wait for itself. */
static bool find_parent(const struct file_cache *cache, const struct located_file *file,
			struct located_file *parent, struct error *err)
{
	if (!index_find_parent(cache->index, file, parent, err))
		return false;
	for (struct located_file outer = *parent, inner;
	     !content_equal(outer.member.content, file->member.content);) {
		if (!outer.member.parent)
			return true;
		inner = outer;
		if (!index_find_parent(cache->index, &inner, &outer, err))
			return false;
	}
	return fail(err, ERR_BAD_INPUT, "the archive holds itself");
}

/* Opens the archive that holds the member, or the file by itself that it is. */
static bool open_container(struct prepare_request *request, struct stored *holder,
			   struct region *container, struct error *err)
{
	const struct file_cache *cache = request->cache;
	const struct located_file *file = &request->file;
	struct store_key original = store_key_of(&file->member, &(struct variant){ VIEW_ORIGINAL });
	struct located_file parent;

	if (file->origin.kind == ORIGIN_UPSTREAM && request->variant.view != VIEW_ORIGINAL &&
	    store_contains(cache->store, &original, ENCODING_ZSTD))
		return open_original(cache, file, holder, container, err);
	if (file->member.parent)
		return find_parent(cache, file, &parent, err) &&
		       open_original(cache, &parent, holder, container, err);

	struct origin origin = origin_as_touched(&file->origin);
	if (!origin_open(cache->origins, &origin, LANE_FILES, container, &request->sink.supplier,
			 err)) {
		extraction_explain_failure(cache->origins, file, err);
		return false;
	}
	holder->fd = container->fd;
	return true;
}

static bool list_missing_neighbours(struct prepare_request *request,
				    struct extraction_array *missing, struct error *err)
{
	if (origin_opens_bare(&request->file.origin) || !request->file.elf.identity.build_id.size)
		return true;
	if (!index_list_neighbours(request->cache->index, &request->file, missing, err))
		return false;

	size_t kept = 0;
	ARRAY_FOREACH(each, missing) {
		/* Who asks for one original, to check it, is likely to ask for the next. */
		if (request->variant.view == VIEW_ORIGINAL &&
		    request->file.elf.identity.portable_differs)
			each->view = VIEW_ORIGINAL;

		struct store_key key = extraction_key(each);
		if (kept < request->cache->prefetch &&
		    !store_contains_any(request->cache->store, &key))
			missing->items[kept++] = *each;
	}
	missing->count = kept;
	return true;
}

static bool extract(struct prepare_request *request, struct error *err)
{
	SCOPED(stored_fini) struct stored holder = STORED_NONE;
	AUTO_ARRAY struct extraction_array neighbours = { 0 };
	const struct located_file *file = &request->file;
	struct region container;

	metrics_add(request->cache->metrics, 1, "relinfod_extractions_total");
	if (open_container(request, &holder, &container, err) &&
	    list_missing_neighbours(request, &neighbours, err)) {
		struct extract_job job = {
			.size = container.size,
			.loose = origin_opens_bare(&file->origin),
			.threads = cpu_count(),
			.target = { file->member, request->variant.view },
		};

		/* A slow network must not hold up local files. */
		struct pool *pool =
			request->sink.supplier
				? request->cache->origins->workers->lanes[LANE_REPOSITORY]
				: request->cache->pool;

		if (file_client_extract(pool, &job, &neighbours, container.fd, &request->sink,
					err)) {
			extraction_succeeded(request->cache->origins, file);
			return true;
		}
		extraction_explain_failure(request->cache->origins, file, err);
	}
	return fail_within(err, "%s", file->name.text);
}

static bool prepare(struct shared_work *work, void *context, struct error *err)
{
	SCOPED(stored_fini) struct stored ready = STORED_NONE;
	struct prepare_request *request = context;
	struct variant from = request->variant;

	request->work = work;
	/* Identical work may have ended since the requester looked. */
	if (store_open(request->cache->store, &request->key, request->encoding, true, &ready, NULL,
		       err) ||
	    open_entries_share(request->cache->open, &request->key, request->encoding, &ready)) {
		open_entries_add(request->cache->open, &request->key, &ready);
		shared_work_deliver(work, &ready);
		return true;
	}
	if (request->encoding != extraction_encoding(&request->file.member))
		return convert(request, CONVERT_TO_PLAIN, &from, NEED_ZSTD_OR_PLAIN, err);
	if (TAKE(from.section))
		return convert(request, CONVERT_TO_SECTION, &from, NEED_PLAIN, err);
	if (from.view == VIEW_LINKED)
		return convert(request, CONVERT_TO_LINKED,
			       &(struct variant){ .view = VIEW_PORTABLE }, NEED_ZSTD_OR_PLAIN, err);
	return extract(request, err);
}

static void request_free(void *context)
{
	struct prepare_request *request = context;

	auto_byte_supplier_free(&request->sink.supplier);
	layout_fini(&request->layout);
	free(request->section);
	free(request);
}

/* With no `out` nobody waits, and the result is only worth having if there is room to spare. */
static bool request_entry(const struct file_cache *cache, const struct located_file *file,
			  const struct variant *variant, enum encoding encoding, struct stored *out,
			  struct error *err)
{
	struct prepare_request *request = malloc(sizeof *request);

	if (!request)
		return fail_no_memory(err);
	*request = (struct prepare_request){
		.sink = { wants_neighbour, take_entry },
		.cache = cache,
		.file = *file,
		.variant = variant_in_effect(file, variant),
		.section = variant->section ? strdup(variant->section) : NULL,
		.key = file_cache_key(file, variant),
		.encoding = encoding,
		.admission = out ? ADMIT_REQUESTED : ADMIT_SCANNED,
	};

	const struct layout *layout = request->variant.layout ?: &(struct layout){ 0 };
	request->layout.base = layout->base;
	array_append_bytes(&request->layout.sections, array_bytes(&layout->sections));
	request->variant.layout = &request->layout;
	request->variant.section = request->section;
	if (request->layout.sections.failed || (variant->section && !request->section)) {
		request_free(request);
		return fail_no_memory(err);
	}
	return single_flight_join(
		cache->work,
		&(struct work_plan){ request->key, encoding, prepare, request, request_free }, out,
		err);
}

static void consider_plain_copy(const struct file_cache *cache, const struct located_file *file,
				const struct variant *variant, const struct stored *packed)
{
	struct error err;

	if (!pool_has_waiters(cache->pool) &&
	    store_has_room(cache->store, packed->plain_size, ADMIT_SCANNED, false) &&
	    !request_entry(cache, file, variant, ENCODING_PLAIN, NULL, &err))
		log_line(LOG_DEBUG, "no plain copy of %s: %s", file->name.text, err.message);
}

bool file_cache_get(const struct file_cache *cache, const struct located_file *file,
		    const struct variant *variant, enum encoding_need need, bool may_block,
		    struct stored *out, struct error *err)
{
	enum encoding first = need == NEED_ZSTD_OR_PLAIN ? ENCODING_ZSTD : ENCODING_PLAIN;
	enum encoding second = first == ENCODING_ZSTD ? ENCODING_PLAIN : ENCODING_ZSTD;
	struct store_key key = file_cache_key(file, variant);
	unsigned uses = 0;

	if (store_open(cache->store, &key, first, may_block, out, NULL, err) ||
	    (err->kind == ERR_NOT_FOUND && need != NEED_PLAIN &&
	     store_open(cache->store, &key, second, may_block, out, &uses, err))) {
		metrics_add(cache->metrics, 1, "relinfod_store_requests_total{result=\"hit\"}");
		open_entries_add(cache->open, &key, out);
		if (need == NEED_PLAIN_OR_ZSTD && uses > 1)
			consider_plain_copy(cache, file, variant, out);
		return true;
	}
	if (!may_block)
		return fail(err, ERR_WOULD_BLOCK, "the file must be prepared first");
	metrics_add(cache->metrics, 1, "relinfod_store_requests_total{result=\"miss\"}");
	return request_entry(
		cache, file, variant,
		need == NEED_PLAIN ? ENCODING_PLAIN : extraction_encoding(&file->member), out, err);
}
