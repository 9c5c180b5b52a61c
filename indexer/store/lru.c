#include "indexer/store/lru.h"

#include <search.h>

/* What has lain unused for this long may be evicted even by a scan. */
enum {
	STALE_AFTER_SECONDS = 24 * 60 * 60
};

static int compare_keys(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(struct lru_key));
}

static struct lru_queue *queue_of(struct lru *lru, const struct lru_entry *entry)
{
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
	*lru = (struct lru){ 0 };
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
	enqueue(&lru->used, entry, false);
}

static bool is_stale(const struct lru_entry *entry, time_t now)
{
	return entry && now - entry->last_use > STALE_AFTER_SECONDS;
}

struct lru_entry *lru_victim(const struct lru *lru, enum admission admission, time_t now)
{
	struct lru_entry *unused = TAILQ_FIRST(&lru->unused.entries);
	struct lru_entry *used = TAILQ_FIRST(&lru->used.entries);

	if (is_stale(unused, now))
		return unused;
	if (is_stale(used, now))
		return used;
	if (admission == ADMIT_SCANNED)
		return NULL;
	return unused || admission == ADMIT_LIKELY ? unused : used;
}

static uint64_t stale_bytes(const struct lru_queue *queue, uint64_t enough, time_t now)
{
	uint64_t bytes = 0;

	for (const struct lru_entry *entry = TAILQ_FIRST(&queue->entries);
	     bytes < enough && is_stale(entry, now); entry = TAILQ_NEXT(entry, link))
		bytes += entry->size;
	return bytes;
}

bool lru_can_free(const struct lru *lru, uint64_t bytes, enum admission admission, time_t now)
{
	uint64_t unused = admission == ADMIT_SCANNED ? stale_bytes(&lru->unused, bytes, now)
						     : lru->unused.bytes;
	uint64_t used = admission == ADMIT_REQUESTED ? lru->used.bytes
						     : stale_bytes(&lru->used, bytes, now);

	return unused + used >= bytes;
}
