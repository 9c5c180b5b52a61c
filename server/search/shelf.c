#include "server/search/shelf.h"

#include "base/log.h"
#include "indexer/digest.h"

/* A whole distribution would take days to index. The files scanned last are the ones that count. */
#define OTHER_FILES_MAX 5000
#define OTHER_BYTES_MAX (2 * GIB)

static bool list_other_files(struct index *index, struct buffer *files, uint64_t *over_budget,
			     struct error *err)
{
	uint64_t total, budget = OTHER_BYTES_MAX;
	size_t kept = 0;

	if (!index_list_other_files(index, OTHER_FILES_MAX, files, &total, err))
		return false;

	struct debug_file *all = BUFFER_ITEMS(files, struct debug_file);
	for (size_t i = 0; i < BUFFER_COUNT(files, struct debug_file); i++)
		if (all[i].size <= budget) {
			budget -= all[i].size;
			all[kept++] = all[i];
		}
	buffer_truncate(files, kept * sizeof *all);
	*over_budget = total > kept ? total - kept : 0;
	return true;
}

bool shelf_list_files(struct server *server, const struct kernel *kernel, struct buffer *files,
		      struct shelf_plan *plan, struct error *err)
{
	const struct options *options = server->options;
	/* The limits decide which files are skipped. */
	const uint64_t recipe[] = { NAME_INDEX_FORMAT,     RELOCATOR_VERSION,
				    *kernel->release != 0, options->job_memory,
				    options->job_time,     options->limits.section_size };
	struct store_key key = { 0 };

	*plan = (struct shelf_plan){ 0 };
	if (*kernel->release ? !index_list_kernel_files(server->index, kernel, files, err)
			     : !list_other_files(server->index, files, &plan->over_budget, err))
		return false;
	plan->file_count = BUFFER_COUNT(files, struct debug_file);
	if (!plan->file_count)
		return true;
	/* A sum, since the order changes whenever a package is scanned again. */
	for (size_t i = 0; i < plan->file_count; i++)
		key.content.digest +=
			content_of_bytes(BYTES_OF(BUFFER_ITEMS(files, struct debug_file)[i]))
				.digest;
	key.content.size = plan->file_count;
	plan->key =
		store_key_derive(store_key_derive(key, BYTES_LITERAL("names")), BYTES_OF(recipe));
	return true;
}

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

bool edition_load(struct edition *edition, struct store *store, const struct store_key *key)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct mapping *stored = &edition->stored;
	struct error err;

	*edition = (struct edition){ .key = *key };
	if (store_open(store, key, ENCODING_PLAIN, true, &entry, NULL, &err) &&
	    mapping_init(stored, entry.fd, entry.body_size, false, &err) &&
	    name_index_init(&edition->index, BYTES(stored->data, stored->size), &err))
		return true;
	if (err.kind == ERR_BAD_INPUT) {
		log_line(LOG_WARNING, "%s; it will be made again", err.message);
		store_remove(store, key, ENCODING_PLAIN);
	}
	edition_fini(edition);
	return false;
}

static bool write_entry(struct server *server, struct bytes bytes, const struct store_key *key,
			struct stored *entry, struct error *err)
{
	AUTO(entry_writer_free) struct entry_writer *writer = NULL;
	struct writer *body;
	int fd;

	return entry_writer_new(server->workspace.scratch_dir, &writer, err) &&
	       entry_writer_begin(writer, ENCODING_PLAIN, 1, &body, err) &&
	       writer_write(body, bytes, err) && entry_writer_finish(writer, key, &fd, err) &&
	       stored_init(entry, fd, key, err);
}

void edition_save(const struct edition *edition, struct server *server)
{
	struct bytes bytes = edition->stored.data
				     ? BYTES(edition->stored.data, edition->stored.size)
				     : buffer_bytes(&edition->memory);
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct error err;

	if (!edition->key.content.size || edition_misses_files(edition) ||
	    store_contains(server->store, &edition->key, ENCODING_PLAIN) ||
	    !store_has_room(server->store, bytes.size, ADMIT_LIKELY))
		return;
	if (write_entry(server, bytes, &edition->key, &entry, &err))
		store_admit(server->store, &edition->key, &entry, ADMIT_LIKELY);
	else
		log_line(LOG_DEBUG, "cannot store a search index: %s", err.message);
}
