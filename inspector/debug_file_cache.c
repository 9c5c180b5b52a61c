#include "inspector/debug_file_cache.h"

enum {
	FILES_MAX = 64
};

#define FILE_BYTES_MAX (2 * GIB)

struct entry {
	struct debug_file_token token;
	struct debug_file *file;
};

static void drop_oldest(struct debug_file_cache *cache, size_t count)
{
	struct entry *entries = BUFFER_ITEMS(&cache->entries, struct entry);
	size_t left = cache->entries.size - count * sizeof *entries;

	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		debug_file_release(entries[i].file);
	memmove(entries, entries + count, left);
	buffer_truncate(&cache->entries, left);
}

void debug_file_cache_fini(struct debug_file_cache *cache)
{
	drop_oldest(cache, BUFFER_COUNT(&cache->entries, struct entry));
	buffer_fini(&cache->entries);
}

struct debug_file *debug_file_cache_find(struct debug_file_cache *cache,
					 const struct debug_file_token *token)
{
	struct entry *entries = BUFFER_ITEMS(&cache->entries, struct entry);
	size_t count = BUFFER_COUNT(&cache->entries, struct entry);

	for (size_t i = count; i-- > 0;) {
		struct entry found = entries[i];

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
	struct entry *added = buffer_extend(&cache->entries, sizeof *added);

	if (!added)
		return fail_no_memory(err);
	*added = (struct entry){ *token, debug_file_hold(file) };
	return true;
}

void debug_file_cache_trim(struct debug_file_cache *cache)
{
	const struct entry *entries = BUFFER_ITEMS(&cache->entries, struct entry);
	size_t count = BUFFER_COUNT(&cache->entries, struct entry), kept = 0;

	for (uint64_t bytes = 0; kept < count && kept < FILES_MAX && bytes < FILE_BYTES_MAX; kept++)
		bytes += entries[count - 1 - kept].file->image.size;
	drop_oldest(cache, count - kept);
}
