#include "indexer/index/page_caches.h"

#include "base/tasks.h"
#include "indexer/index/connections.h"

enum {
	/* A full cache for each HTTP thread, and for the writer. */
	BYTES_PER_THREAD = 16 << 20
};

static int64_t limit(void)
{
	return (int64_t)BYTES_PER_THREAD * (cpu_count() + 1);
}

void index_bound_caches(void)
{
	sqlite3_soft_heap_limit64(limit());
}

void index_trim_caches(struct index *index)
{
	LOCK_SCOPE(&index->readers_lock);

	/* The one that was used last comes first, and those that were used longest ago last. */
	for (unsigned kept = index->idle_count; kept > 1 && sqlite3_memory_used() > limit() / 2;) {
		const struct connection *oldest = index->idle;

		for (unsigned i = --kept; i; i--)
			oldest = oldest->next_idle;
		sqlite3_db_release_memory(oldest->db);
	}
}
