#include "service/derived/banners.h"

#include <sys/param.h>

#include "inspector/addresses/kernel_image.h"
#include "inspector/isf/banner.h"
#include "service/repository/kernel_states.h"
#include "worker/jobs/query_job.h"

static const struct variant portable = { .view = VIEW_PORTABLE }, original = { VIEW_ORIGINAL };

void banner_list_fini(struct banner_list *list)
{
	ARRAY_FOREACH(banner, &list->known)
		free(banner->text);
	array_fini(&list->known);
}

/* A debug file that has its own code is its own executable. */
static bool may_have_banner(const struct file_pair *pair)
{
	return pair->has[ROLE_DEBUGINFO] && pair->has[ROLE_EXECUTABLE] &&
	       pair->files[ROLE_DEBUGINFO].elf.identity.debug_grade == DEBUG_FULL &&
	       file_pair_facts(pair).identity.kind == KIND_KERNEL;
}

static bool has_own_code(const struct file_pair *pair)
{
	return pair->files[ROLE_DEBUGINFO].elf.identity.code_grade;
}

static struct store_key key_of(const struct file_cache *files, const struct file_pair *pair)
{
	struct store_key executable = file_cache_key(&pair->files[ROLE_EXECUTABLE], &original);
	struct store_key inputs =
		store_key_derive(file_cache_key(&pair->files[ROLE_DEBUGINFO], &original),
				 BYTES_OF_TEXT(store_key_format(&executable).text));

	return derived_key(DERIVED_BANNER, inputs, 0, &files->origins->workers->config);
}

static bool needs_download(const struct file_cache *files, const struct located_file *file,
			   const struct variant *variant)
{
	struct store_key key = file_cache_key(file, variant);

	return file->origin.kind == ORIGIN_REPOSITORY && !store_contains_any(files->store, &key);
}

static bool is_at_hand(const struct file_cache *files, const struct file_pair *pair)
{
	return !needs_download(files, &pair->files[ROLE_DEBUGINFO], &portable) &&
	       (has_own_code(pair) ||
		!needs_download(files, &pair->files[ROLE_EXECUTABLE], &original));
}

/* If it cannot be kept, it is read again next time. */
static void keep(const struct file_cache *files, const struct store_key *key, struct bytes banner)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct error ignored;

	if (stored_from_bytes(&entry, banner, key,
			      &files->origins->workers->config.workspace.scratch, &ignored))
		store_admit(files->store, key, &entry, ADMIT_REQUESTED);
}

/* Here and below, `text` is zeroed, and has room for BANNER_MAX bytes and a NUL. */
static bool read_kept(const struct file_cache *files, const struct store_key *key, char *text)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct error ignored;

	return store_open(files->store, key, ENCODING_PLAIN, true, &entry, NULL, &ignored) &&
	       region_read(stored_body(&entry), 0, text, MIN(entry.body_size, BANNER_MAX),
			   &ignored);
}

static bool read_indexed(const struct query_runner *runner, const struct file_pair *pair,
			 const struct store_key *key, char *text)
{
	const struct located_file *file = &pair->files[ROLE_DEBUGINFO];
	struct store_key index = file_index_key(runner->files, file, INDEX_ADDRESSES);
	AUTO_JSON cJSON *parameters = cJSON_CreateObject();
	AUTO_BUFFER struct buffer result = { 0 };
	struct error ignored;

	json_add_build_id(parameters, "build_id", &file->elf.identity.build_id);
	if (!has_own_code(pair) || !store_contains(runner->files->store, &index, ENCODING_PLAIN) ||
	    !query_run(runner, query_indexed_banner, parameters, NO_BYTES, &result, &ignored) ||
	    result.data[0] != QUERY_TEXT)
		return false;
	memcpy(text, result.data + 1, MIN(result.size - 1, BANNER_MAX));
	keep(runner->files, key, BYTES_OF_TEXT(text));
	return true;
}

static bool add_kernel(const struct query_runner *runner, const struct kernel_status *status,
		       struct banner_list *list, struct error *err)
{
	const struct build_id *id = &status->kernel.build_id;
	char text[BANNER_MAX + 1] = "";
	struct file_pair pair = { 0 };

	if (id->size &&
	    !index_find_pair(runner->locator->index, id, origin_may_be_current, &pair, err))
		return false;
	if (!may_have_banner(&pair)) {
		bool is_listed = status->state == KERNEL_LISTED || status->state == KERNEL_FETCHING;

		++*(is_listed ? &list->unfetched : &list->unusable);
		return true;
	}

	struct store_key key = key_of(runner->files, &pair);
	if (read_kept(runner->files, &key, text) || read_indexed(runner, &pair, &key, text)) {
		struct kernel_banner *banner = *text ? array_extend(&list->known, 1) : NULL;

		list->unusable += !*text;
		if (banner)
			*banner = (struct kernel_banner){ *id, strdup(text) };
		return !*text || (banner && banner->text) || fail_no_memory(err);
	}

	struct error failure;
	if (!failure_memo_check(runner->failures, store_key_hash(&key), &failure) &&
	    !error_is_transient(&failure)) {
		list->unusable++;
	} else if (is_at_hand(runner->files, &pair)) {
		index_queue_add(runner->unindexed, id);
		list->pending++;
	} else {
		list->unfetched++;
	}
	return true;
}

bool banners_list(const struct query_runner *runner, struct banner_list *list, struct error *err)
{
	AUTO_ARRAY struct kernel_status_array kernels = { 0 };
	SCOPED(key_map_fini) struct key_map seen = { 0 };

	if (!kernel_states_list(runner->locator->fetcher, &(struct kernel){ 0 }, &kernels, err))
		return false;
	ARRAY_FOREACH(status, &kernels) {
		const struct build_id *id = &status->kernel.build_id;
		uint64_t hash = hash_bytes(0, BYTES(id->data, id->size));

		/* Files of one build id may claim several releases. */
		if (id->size && key_map_find(&seen, hash))
			continue;
		if (!key_map_put(&seen, hash, 0, err) || !add_kernel(runner, status, list, err))
			return false;
	}
	return true;
}

bool banners_derive(struct deriver *deriver, const struct build_id *id, struct error *err)
{
	const struct file_cache *files = deriver->files;
	AUTO_BUFFER struct buffer banner = { 0 };
	struct file_pair pair;

	if (!index_find_pair(deriver->locator->index, id, origin_may_be_current, &pair, err))
		return false;
	if (!may_have_banner(&pair) || !is_at_hand(files, &pair))
		return true;

	struct store_key key = key_of(files, &pair);
	if (store_contains(files->store, &key, ENCODING_PLAIN) ||
	    !failure_memo_check(deriver->failures, store_key_hash(&key), err))
		return true;

	bool done = deriver_run(deriver, DERIVED_BANNER, &pair.files[ROLE_DEBUGINFO], &banner, err);
	/* A file that cannot be read is not tried at every request. */
	if (done || err->kind == ERR_BAD_INPUT)
		keep(files, &key, done ? buffer_bytes(&banner) : NO_BYTES);
	else
		failure_memo_note(deriver->failures, store_key_hash(&key), err);
	return done;
}
