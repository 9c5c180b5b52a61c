/* Each connection to an index has a cache of its own, and a burst of requests opens hundreds. */
#pragma once

#include "indexer/index/index.h"

/* Bounds them all together, for the whole process. Past that, each reuses the pages that it has. */
void index_bound_caches(void);

/* If they are large, empties those that a burst has left idle. Call it now and then. */
void index_trim_caches(struct index *index);
