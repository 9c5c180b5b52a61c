#include "inspector/debug_file_cache.h"

enum {
	FILES_MAX = 64
};

#define FILE_BYTES_MAX (2 * GIB)

struct cached_file {
	struct debug_file_token token;
	struct debug_file *file;
};

static void drop_oldest(struct debug_file_cache *cache, size_t count)
{
	struct cached_file *entries = cache->entries.items;
	size_t left = cache->entries.count - count;

	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		debug_file_release(entries[i].file);
	memmove(entries, entries + count, left * sizeof *entries);
	cache->entries.count = left;
}

void debug_file_cache_fini(struct debug_file_cache *cache)
{
	drop_oldest(cache, cache->entries.count);
	array_fini(&cache->entries);
}

struct debug_file *debug_file_cache_find(struct debug_file_cache *cache,
					 const struct debug_file_token *token)
{
	struct cached_file *entries = cache->entries.items;
	size_t count = cache->entries.count;

	for (size_t i = count; i-- > 0;) {
		struct cached_file found = entries[i];

		if (memcmp(&found.token, token, sizeof *token) != 0)
			continue;
		memmove(entries + i, entries + i + 1, (count - i - 1) * sizeof found);
		entries[count - 1] = found;
		return found.file;
	}
	return NULL;
}

bool debug_file_cache_add(struct debug_file_cache *cache, const struct debug_file_token *token,
			  struct debug_file *file, struct error *err)
{
	struct cached_file *added = array_extend(&cache->entries, 1);

	if (!added)
		return fail_no_memory(err);
	*added = (struct cached_file){ *token, debug_file_hold(file) };
	return true;
}

void debug_file_cache_trim(struct debug_file_cache *cache)
{
	const struct cached_file *entries = cache->entries.items;
	size_t count = cache->entries.count, kept = 0;

	for (uint64_t bytes = 0; kept < count && kept < FILES_MAX && bytes < FILE_BYTES_MAX; kept++)
		bytes += entries[count - 1 - kept].file->image.size;
	drop_oldest(cache, count - kept);
}
