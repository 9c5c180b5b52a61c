#include "service/scan/groom.h"

#include "base/log.h"
#include "indexer/index/packages.h"
#include "service/files/derived_keys.h"

struct grooming {
	struct remote *remote;
	const struct key_map *seen;
	const struct scan_rules *rules; /* NULL: the patterns do not matter */
	uint64_t fresh, stale;
};

static bool is_gone(void *context, const struct origin *package)
{
	struct grooming *grooming = context;

	if (grooming->seen && key_map_find(grooming->seen, (uint64_t)package->row))
		return false;

	bool gone =
		package->kind == ORIGIN_REPOSITORY
			? read_package_is_lost(grooming->remote, package, file_or_index_is_stored)
			: !origin_may_be_current(package) ||
				  (grooming->rules && package->kind != ORIGIN_UPLOAD &&
				   !scan_rules_allow(grooming->rules, package->path.text));
	grooming->stale += gone;
	grooming->fresh += !gone;
	return gone;
}

uint64_t groom(struct scan_context *scan, const struct key_map *seen)
{
	struct grooming grooming = { scan->origins->remote, seen,
				     !seen && scan->config->regex_groom ? &scan->config->rules
									: NULL };
	int64_t after = 0;
	struct error err;

	do {
		if (!index_groom_step(scan->index, &after, is_gone, &grooming, &err)) {
			log_line(LOG_ERROR, "cannot groom: %s", err.message);
			break;
		}
	} while (after && !scan_state_is_stopping(&scan->state));
	metrics_add(scan->metrics, (double)grooming.stale, "groomed_total{decision=\"stale\"}");
	metrics_add(scan->metrics, seen ? 0 : (double)grooming.fresh,
		    "groomed_total{decision=\"fresh\"}");
	return grooming.stale;
}
