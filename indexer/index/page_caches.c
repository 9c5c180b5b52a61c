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
