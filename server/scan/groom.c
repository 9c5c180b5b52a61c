#include "server/scan/groom.h"

#include "base/log.h"
#include "indexer/index/compact.h"
#include "indexer/index/packages.h"
#include "server/scan/scanner.h"

struct grooming {
	const int64_t *seen; /* those that we have not come to yet, in rising order */
	size_t seen_count;
	const struct scan_rules *rules; /* NULL: the patterns do not matter */
	uint64_t fresh, stale;
};

static bool is_gone(void *context, const struct package *package)
{
	struct grooming *grooming = context;

	for (; grooming->seen_count && *grooming->seen <= package->id;
	     grooming->seen++, grooming->seen_count--)
		if (*grooming->seen == package->id)
			return false;

	bool gone = stamp_has_changed(package->stamp, package->path) ||
		    (grooming->rules && !package->uploaded &&
		     !scan_rules_allow(grooming->rules, package->path));
	grooming->stale += gone;
	grooming->fresh += !gone;
	return gone;
}

static void groom(struct server *server, struct grooming *grooming)
{
	int64_t after = 0;
	struct error err;

	do {
		if (!index_groom_step(server->index, &after, is_gone, grooming, &err)) {
			log_line(LOG_ERROR, "cannot groom: %s", err.message);
			break;
		}
	} while (after && !scanner_is_stopping(server->scanner));
	metrics_add(&server->metrics, (double)grooming->stale, "groomed_total{decision=\"stale\"}");
}

void groom_all(struct server *server)
{
	struct grooming grooming = { .rules = server->options->regex_groom ? &server->options->rules
									   : NULL };

	groom(server, &grooming);
	metrics_add(&server->metrics, (double)grooming.fresh, "groomed_total{decision=\"fresh\"}");
}

void groom_and_compact(struct server *server)
{
	struct error err;

	groom_all(server);
	if (index_compact(server->index, &err))
		log_line(LOG_INFO, "compacted the index");
	else
		log_line(LOG_ERROR, "cannot compact the index: %s", err.message);
}

static int compare_ids(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

uint64_t groom_unseen(struct server *server, struct int64_array *seen)
{
	struct grooming grooming = { .seen = seen->items, .seen_count = seen->count };

	if (seen->count)
		qsort(seen->items, grooming.seen_count, sizeof(int64_t), compare_ids);
	groom(server, &grooming);
	return grooming.stale;
}
