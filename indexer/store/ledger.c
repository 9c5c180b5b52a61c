#include "indexer/store/ledger.h"

#include <search.h>

/* What has lain unused for this long may be evicted even by a scan. */
enum {
	STALE_AFTER_SECONDS = 24 * 60 * 60
};

static int compare_keys(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(struct ledger_key));
}

static struct ledger_queue *queue_of(struct ledger *ledger, const struct ledger_entry *entry)
{
	return entry->uses ? &ledger->used : &ledger->unused;
}

static void enqueue(struct ledger_queue *queue, struct ledger_entry *entry, bool as_oldest)
{
	if (as_oldest)
		TAILQ_INSERT_HEAD(&queue->entries, entry, link);
	else
		TAILQ_INSERT_TAIL(&queue->entries, entry, link);
	queue->bytes += entry->size;
}

static void dequeue(struct ledger_queue *queue, struct ledger_entry *entry)
{
	TAILQ_REMOVE(&queue->entries, entry, link);
	queue->bytes -= entry->size;
}

void ledger_init(struct ledger *ledger)
{
	*ledger = (struct ledger){ 0 };
	TAILQ_INIT(&ledger->unused.entries);
	TAILQ_INIT(&ledger->used.entries);
}

void ledger_fini(struct ledger *ledger)
{
	tdestroy(ledger->tree, free);
	ledger_init(ledger);
}

struct ledger_entry *ledger_find(const struct ledger *ledger, const struct ledger_key *id)
{
	struct ledger_entry **found =
		(struct ledger_entry **)tfind(id, &ledger->tree, compare_keys);

	return found ? *found : NULL;
}

struct ledger_entry *ledger_add(struct ledger *ledger, const struct ledger_entry *entry,
				bool as_oldest)
{
	AUTO_FREE struct ledger_entry *added = malloc(sizeof *added);

	if (!added)
		return NULL;
	*added = *entry;
	if (!tsearch(added, &ledger->tree, compare_keys))
		return NULL;
	enqueue(queue_of(ledger, added), added, as_oldest);
	ledger->count++;
	return TAKE(added);
}

void ledger_remove(struct ledger *ledger, struct ledger_entry *entry)
{
	dequeue(queue_of(ledger, entry), entry);
	tdelete(entry, &ledger->tree, compare_keys);
	ledger->count--;
	free(entry);
}

void ledger_note_use(struct ledger *ledger, struct ledger_entry *entry, time_t now)
{
	dequeue(queue_of(ledger, entry), entry);
	entry->uses += entry->uses < UINT32_MAX;
	entry->last_use = now;
	enqueue(&ledger->used, entry, false);
}

static bool is_stale(const struct ledger_entry *entry, time_t now)
{
	return entry && now - entry->last_use > STALE_AFTER_SECONDS;
}

struct ledger_entry *ledger_victim(const struct ledger *ledger, enum admission admission,
				   time_t now)
{
	struct ledger_entry *unused = TAILQ_FIRST(&ledger->unused.entries);
	struct ledger_entry *used = TAILQ_FIRST(&ledger->used.entries);

	if (is_stale(unused, now))
		return unused;
	if (is_stale(used, now))
		return used;
	if (admission == ADMIT_SCANNED)
		return NULL;
	return unused || admission == ADMIT_LIKELY ? unused : used;
}

static uint64_t stale_bytes(const struct ledger_queue *queue, uint64_t enough, time_t now)
{
	uint64_t bytes = 0;

	for (const struct ledger_entry *entry = TAILQ_FIRST(&queue->entries);
	     bytes < enough && is_stale(entry, now); entry = TAILQ_NEXT(entry, link))
		bytes += entry->size;
	return bytes;
}

bool ledger_can_free(const struct ledger *ledger, uint64_t bytes, enum admission admission,
		     time_t now)
{
	uint64_t unused = admission == ADMIT_SCANNED ? stale_bytes(&ledger->unused, bytes, now)
						     : ledger->unused.bytes;
	uint64_t used = admission == ADMIT_REQUESTED ? ledger->used.bytes
						     : stale_bytes(&ledger->used, bytes, now);

	return unused + used >= bytes;
}
