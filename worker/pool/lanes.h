/* All of a process's workers. Each lane has its own, so none waits behind less urgent work. */
#pragma once

#include "worker/pool/pool.h"

enum lane {
	LANE_FILES,   /* making files that requests wait for */
	LANE_QUERIES, /* answering the JSON API; these jobs may wait for LANE_FILES */
	LANE_SCAN,
	LANE_BACKGROUND, /* derived files */
	LANE_UPSTREAM,   /* the only workers that may use the network; they parse nothing */
	LANE_REPOSITORY, /* reading indexes, and packages whose bytes are still arriving */
	LANE_COUNT,
};

/* After workers_init() the fields do not change. It must not be moved. */
struct workers {
	struct worker_config config;
	struct pool *lanes[LANE_COUNT];
};

/* Call workers_fini() whether or not this succeeds. */
MUST_CHECK bool workers_init(struct workers *workers, const struct worker_config *config,
			     struct metrics *metrics, struct error *err);
void workers_fini(struct workers *workers);
