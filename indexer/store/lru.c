#include "indexer/store/lru.h"

#include <search.h>
#include <sys/param.h>

enum {
	/* What has lain unused for this long may be evicted even by a scan. */
	STALE_AFTER_SECONDS = 24 * 60 * 60,
	/* Then an index gives way to a new one, or those of files long gone would keep all out. */
	INDEX_STALE_AFTER_SECONDS = 7 * STALE_AFTER_SECONDS,
};

static int compare_keys(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(struct lru_key));
}

static struct lru_queue *queue_of(struct lru *lru, const struct lru_entry *entry)
{
	if (store_key_is_index(&entry->id.key))
		return &lru->indexes;
	return entry->uses ? &lru->used : &lru->unused;
}

static void enqueue(struct lru_queue *queue, struct lru_entry *entry, bool as_oldest)
{
	if (as_oldest)
		TAILQ_INSERT_HEAD(&queue->entries, entry, link);
	else
		TAILQ_INSERT_TAIL(&queue->entries, entry, link);
	queue->bytes += entry->size;
}

static void dequeue(struct lru_queue *queue, struct lru_entry *entry)
{
	TAILQ_REMOVE(&queue->entries, entry, link);
	queue->bytes -= entry->size;
}

void lru_init(struct lru *lru)
{
	*lru = (struct lru){ .limit = lru->limit };
	TAILQ_INIT(&lru->indexes.entries);
	TAILQ_INIT(&lru->unused.entries);
	TAILQ_INIT(&lru->used.entries);
}

void lru_fini(struct lru *lru)
{
	tdestroy(lru->tree, free);
	lru_init(lru);
}

struct lru_entry *lru_find(const struct lru *lru, const struct lru_key *id)
{
	struct lru_entry **found = (struct lru_entry **)tfind(id, &lru->tree, compare_keys);

	return found ? *found : NULL;
}

struct lru_entry *lru_add(struct lru *lru, const struct lru_entry *entry, bool as_oldest)
{
	AUTO_FREE struct lru_entry *added = malloc(sizeof *added);

	if (!added)
		return NULL;
	*added = *entry;
	if (!tsearch(added, &lru->tree, compare_keys))
		return NULL;
	enqueue(queue_of(lru, added), added, as_oldest);
	lru->count++;
	return TAKE(added);
}

void lru_remove(struct lru *lru, struct lru_entry *entry)
{
	dequeue(queue_of(lru, entry), entry);
	tdelete(entry, &lru->tree, compare_keys);
	lru->count--;
	free(entry);
}

void lru_note_use(struct lru *lru, struct lru_entry *entry, time_t now)
{
	dequeue(queue_of(lru, entry), entry);
	entry->uses += entry->uses < UINT32_MAX;
	entry->last_use = now;
	enqueue(queue_of(lru, entry), entry, false);
}

static bool is_stale(const struct lru_entry *entry, time_t now)
{
	return entry && now - entry->last_use > (store_key_is_index(&entry->id.key)
							 ? INDEX_STALE_AFTER_SECONDS
							 : STALE_AFTER_SECONDS);
}

/* The rest is for files, which questions without an index and downloads need. */
static uint64_t share_of_indexes(const struct lru *lru)
{
	return lru->limit / 4 * 3;
}

struct lru_entry *lru_victim(const struct lru *lru, enum admission admission, time_t now)
{
	struct lru_entry *unused = TAILQ_FIRST(&lru->unused.entries);
	struct lru_entry *used = TAILQ_FIRST(&lru->used.entries);
	struct lru_entry *index = TAILQ_FIRST(&lru->indexes.entries);

	if (is_stale(unused, now))
		return unused;
	if (is_stale(used, now))
		return used;
	if (admission == ADMIT_SCANNED)
		return NULL;

	bool may_evict_index =
		admission == ADMIT_REQUESTED || (admission == ADMIT_INDEX && is_stale(index, now));
	if (may_evict_index && lru->indexes.bytes > share_of_indexes(lru))
		return index;
	if (unused || admission == ADMIT_LIKELY)
		return unused;
	return used || !may_evict_index ? used : index;
}

static uint64_t stale_bytes(const struct lru_queue *queue, uint64_t enough, time_t now)
{
	uint64_t bytes = 0;

	for (const struct lru_entry *entry = TAILQ_FIRST(&queue->entries);
	     bytes < enough && is_stale(entry, now); entry = TAILQ_NEXT(entry, link))
		bytes += entry->size;
	return bytes;
}

uint64_t lru_excess(const struct lru *lru, uint64_t size)
{
	uint64_t total = lru_bytes(lru) + size;

	return total > lru->limit ? total - lru->limit : 0;
}

bool lru_can_fit(const struct lru *lru, uint64_t size, enum admission admission, time_t now)
{
	uint64_t bytes = lru_excess(lru, size);

	if (admission == ADMIT_REQUESTED)
		return size <= lru->limit;
	if (admission == ADMIT_INDEX) {
		uint64_t wanted = lru->indexes.bytes + size;

		bytes = wanted - MIN(wanted, share_of_indexes(lru));
		return stale_bytes(&lru->indexes, bytes, now) >= bytes;
	}
	return (admission == ADMIT_LIKELY ? lru->unused.bytes
					  : stale_bytes(&lru->unused, bytes, now)) +
		       stale_bytes(&lru->used, bytes, now) >=
	       bytes;
}
