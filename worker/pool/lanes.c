#include "worker/pool/lanes.h"

#include <sys/param.h>

#include "base/tasks.h"

enum {
	UPSTREAM_WORKERS = 32,
	REPOSITORY_WORKERS = 12,
};

bool workers_init(struct workers *workers, const struct worker_config *config,
		  struct metrics *metrics, struct error *err)
{
	unsigned processors = MAX(cpu_count(), 2);
	struct pool_config lanes[LANE_COUNT] = {
		[LANE_FILES] = { "files", .size = processors + 1 },
		[LANE_QUERIES] = { "queries", .size = processors + 1, .reserve = 1 },
		[LANE_SCAN] = { "scan", .size = (unsigned)config->concurrency, .niceness = 10 },
		[LANE_BACKGROUND] = { "background", .size = 1, .niceness = 19 },
		[LANE_UPSTREAM] = { "upstream", .size = UPSTREAM_WORKERS, .may_use_network = true },
		[LANE_REPOSITORY] = { "repository", .size = REPOSITORY_WORKERS },
	};

	*workers = (struct workers){ *config };
	for (size_t i = 0; i < LANE_COUNT; i++) {
		lanes[i].workers = &workers->config;
		lanes[i].metrics = metrics;
		if (!pool_new(&lanes[i], &workers->lanes[i], err))
			return false;
	}
	return true;
}

void workers_fini(struct workers *workers)
{
	for (size_t i = 0; i < LANE_COUNT; i++)
		pool_free(TAKE(workers->lanes[i]));
}
