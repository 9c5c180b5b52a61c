#include "inspector/subject_cache.h"

enum {
	SUBJECTS_MAX = 64
};

#define FILE_BYTES_MAX (2 * GIB)

struct entry {
	struct subject_token token;
	struct subject *subject;
};

static void drop_oldest(struct subject_cache *cache, size_t count)
{
	struct entry *entries = BUFFER_ITEMS(&cache->entries, struct entry);
	size_t left = cache->entries.size - count * sizeof *entries;

	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		subject_release(entries[i].subject);
	memmove(entries, entries + count, left);
	buffer_truncate(&cache->entries, left);
}

void subject_cache_fini(struct subject_cache *cache)
{
	drop_oldest(cache, BUFFER_COUNT(&cache->entries, struct entry));
	buffer_fini(&cache->entries);
}

struct subject *subject_cache_find(struct subject_cache *cache, const struct subject_token *token)
{
	struct entry *entries = BUFFER_ITEMS(&cache->entries, struct entry);
	size_t count = BUFFER_COUNT(&cache->entries, struct entry);

	for (size_t i = count; i-- > 0;) {
		struct entry found = entries[i];

		if (memcmp(&found.token, token, sizeof *token) != 0)
			continue;
		memmove(entries + i, entries + i + 1, (count - i - 1) * sizeof found);
		entries[count - 1] = found;
		return found.subject;
	}
	return NULL;
}

bool subject_cache_add(struct subject_cache *cache, const struct subject_token *token,
		       struct subject *subject, struct error *err)
{
	struct entry *added = buffer_extend(&cache->entries, sizeof *added);

	if (!added)
		return fail_no_memory(err);
	*added = (struct entry){ *token, subject_hold(subject) };
	return true;
}

void subject_cache_trim(struct subject_cache *cache)
{
	const struct entry *entries = BUFFER_ITEMS(&cache->entries, struct entry);
	size_t count = BUFFER_COUNT(&cache->entries, struct entry), kept = 0;

	for (uint64_t bytes = 0; kept < count && kept < SUBJECTS_MAX && bytes < FILE_BYTES_MAX;
	     kept++)
		bytes += entries[count - 1 - kept].subject->image.size;
	drop_oldest(cache, count - kept);
}
