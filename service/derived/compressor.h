/*
 * A scan stores the files of a large package plain, as compressing them would take a sixth of its
 * time. This compresses them afterwards, in the background, also after a restart.
 */
#pragma once

#include "indexer/store/store.h"
#include "service/scan/scan_state.h"
#include "worker/pool/pool.h"

/* All of it is borrowed. */
struct compressor {
	struct store *store;
	struct scan_state *scan;
	struct pool *pool;
};

/* For tasks_start(). It returns soon after the pool is stopped. */
void compressor_run(void *self);
