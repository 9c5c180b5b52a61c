/*
 * Keeps a shortage from passing for a fault of the file. Code that reads files goes on past what it
 * cannot use, and keeps what it found; so nothing that a worker makes after a shortage is trusted.
 *
 * A worker exits as soon as an allocation fails. Any other shortage fails its job, whatever the
 * job's code made of it, and the server then replaces the worker.
 */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Exit statuses. */
enum {
	WORKER_OUT_OF_MEMORY = 71,
	/* One allocation was for more than all that a worker may have, so it can never succeed. */
	WORKER_OVER_MEMORY_LIMIT = 72,
};

/* From now on, for the whole process. Call it again once the limit is known. */
void shortage_watch(uint64_t memory_limit);

/* Fails with the first shortage that there has been. */
MUST_CHECK bool shortage_check(struct error *err);
