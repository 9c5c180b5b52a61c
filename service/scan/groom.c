#include "service/scan/groom.h"

#include "base/log.h"
#include "indexer/index/compact.h"
#include "indexer/index/packages.h"

struct grooming {
	const struct key_map *seen;
	const struct scan_rules *rules; /* NULL: the patterns do not matter */
	uint64_t fresh, stale;
};

static bool is_gone(void *context, const struct origin *package)
{
	struct grooming *grooming = context;

	if (grooming->seen && key_map_find(grooming->seen, (uint64_t)package->row))
		return false;

	bool gone = !origin_may_be_current(package) ||
		    (grooming->rules && package->kind != ORIGIN_UPLOAD &&
		     !scan_rules_allow(grooming->rules, package->path.text));
	grooming->stale += gone;
	grooming->fresh += !gone;
	return gone;
}

static void groom(struct scan_context *scan, struct grooming *grooming)
{
	int64_t after = 0;
	struct error err;

	do {
		if (!index_groom_step(scan->index, &after, is_gone, grooming, &err)) {
			log_line(LOG_ERROR, "cannot groom: %s", err.message);
			break;
		}
	} while (after && !scan_state_is_stopping(&scan->state));
	metrics_add(scan->metrics, (double)grooming->stale, "groomed_total{decision=\"stale\"}");
}

void groom_all(struct scan_context *scan)
{
	struct grooming grooming = { .rules = scan->config->regex_groom ? &scan->config->rules
									: NULL };

	groom(scan, &grooming);
	metrics_add(scan->metrics, (double)grooming.fresh, "groomed_total{decision=\"fresh\"}");
}

void groom_and_compact(struct scan_context *scan)
{
	struct error err;

	groom_all(scan);
	if (index_compact(scan->index, &err))
		log_line(LOG_INFO, "compacted the index");
	else
		log_line(LOG_ERROR, "cannot compact the index: %s", err.message);
}

uint64_t groom_unseen(struct scan_context *scan, const struct key_map *seen)
{
	struct grooming grooming = { seen };

	groom(scan, &grooming);
	return grooming.stale;
}
