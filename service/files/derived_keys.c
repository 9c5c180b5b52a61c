#include "service/files/derived_keys.h"

#include "worker/jobs/index_entry.h"

struct store_key derived_key(unsigned kind, struct store_key inputs, uint64_t option,
			     const struct worker_config *workers)
{
	const struct derived_format *format = &derived_formats[kind];
	const uint64_t recipe[] = {
		format->version,     RELOCATOR_VERSION, option,
		workers->job_memory, workers->job_time, workers->workspace.limits.section_size
	};

	struct store_key key = store_key_derive(
		store_key_derive(inputs, BYTES_OF_TEXT(format->name)), BYTES_OF(recipe));
	return format->make_file ? key : store_key_of_index(key);
}

static struct store_key index_key(const struct worker_config *workers,
				  const struct located_file *file, enum index_kind kind)
{
	struct store_key key = file_cache_key(file, &(struct variant){ .view = VIEW_PORTABLE });

	/* Warnings in an index name the file, and a copy may have another name. */
	return derived_key(kind, store_key_derive(key, BYTES_OF_TEXT(file->elf.identity.name)),
			   INDEX_ENTRY_FORMAT, workers);
}

struct store_key file_index_key(const struct file_cache *files, const struct located_file *file,
				enum index_kind kind)
{
	return index_key(&files->origins->workers->config, file, kind);
}

bool file_or_index_is_stored(struct store *store, const struct worker_config *workers,
			     const struct located_file *file)
{
	struct store_key key =
		file_cache_key(file, &(struct variant){ view_likely(&file->elf.identity) });
	bool is_stored = store_contains_any(store, &key);

	for (enum index_kind kind = 0; kind < INDEX_KIND_COUNT && !is_stored; kind++) {
		key = index_key(workers, file, kind);
		is_stored = store_contains(store, &key, ENCODING_PLAIN);
	}
	return is_stored;
}
