#include "server/metrics.h"

#include <stdio.h>

#include "base/text.h"

struct response_tally {
	const char *type;
	unsigned status;
	uint64_t count, bytes;
	double seconds;
};

static const char *const initial_types[] = { "debuginfo", "executable", "source",
					     "section",   "metadata",   "metrics" };

static const char *const initial_series[] = {
	"ready",
	"filesys_free_ratio{purpose=\"database\"}",
	"thread_work_total{role=\"traverse\"}",
	"thread_work_total{role=\"groom\"}",
	"thread_work_total{role=\"scan\"}",
	"thread_work_pending{role=\"scan\"}",
	"thread_busy{role=\"traverse\"}",
	"thread_busy{role=\"groom\"}",
	"thread_busy{role=\"scan\"}",
	"groomed_total{decision=\"fresh\"}",
	"groomed_total{decision=\"stale\"}",
	"traversed_total{type=\"file\"}",
	"http_responses_total{result=\"file\"}",
	"http_responses_total{result=\"upstream\"}",
	"error_count{relinfod=\"request\"}",
	"error_count{relinfod=\"scan\"}",
	"relinfod_upstream_requests_total{result=\"found\"}",
	"relinfod_upstream_requests_total{result=\"missing\"}",
	"relinfod_upstream_requests_total{result=\"failed\"}",
	"relinfod_store_requests_total{result=\"hit\"}",
	"relinfod_store_requests_total{result=\"miss\"}",
	"relinfod_extractions_total",
	"relinfod_listed_packages_total",
	"relinfod_worker_deaths_total",
};

/* Adds the tally if it is new. NULL if there is no memory for that. */
static struct response_tally *find_tally(struct response_tallies *tallies, const char *type,
					 unsigned status)
{
	ARRAY_FOREACH(tally, &tallies->by_type_and_status)
		if (tally->status == status && text_equal(tally->type, type))
			return tally;

	struct response_tally *added = array_extend(&tallies->by_type_and_status, 1);
	if (added)
		*added = (struct response_tally){ type, status };
	return added;
}

void response_tallies_init(struct response_tallies *tallies, struct metrics *metrics)
{
	*tallies = (struct response_tallies){ .lock = PTHREAD_MUTEX_INITIALIZER };
	for (size_t i = 0; i < COUNT_OF(initial_series); i++)
		metrics_add(metrics, 0, "%s", initial_series[i]);
	for (size_t i = 0; i < COUNT_OF(initial_types); i++)
		find_tally(tallies, initial_types[i], 200);
}

void response_tallies_fini(struct response_tallies *tallies)
{
	array_fini(&tallies->by_type_and_status);
}

void response_tallies_add(struct response_tallies *tallies, const char *type, unsigned status,
			  uint64_t bytes, double seconds)
{
	LOCK_SCOPE(&tallies->lock);
	struct response_tally *tally = find_tally(tallies, type, status);

	if (!tally)
		return;
	tally->count++;
	tally->bytes += bytes;
	tally->seconds += seconds;
}

static void expand_tallies(struct response_tallies *tallies, struct metrics *out)
{
	LOCK_SCOPE(&tallies->lock);

	ARRAY_FOREACH(tally, &tallies->by_type_and_status) {
		double count = (double)tally->count;
		char labels[64];

		snprintf(labels, sizeof labels, "{code=\"%u\",type=\"%s\"}", tally->status,
			 tally->type);
		metrics_add(out, count, "http_requests_total{type=\"%s\"}", tally->type);
		metrics_add(out, tally->status >= 400 ? count : 0,
			    "http_responses_total{result=\"error\"}");
		metrics_set(out, count, "http_responses_duration_milliseconds_count%s", labels);
		metrics_set(out, tally->seconds * 1000,
			    "http_responses_duration_milliseconds_sum%s", labels);
		metrics_set(out, count, "http_responses_transfer_bytes_count%s", labels);
		metrics_set(out, (double)tally->bytes, "http_responses_transfer_bytes_sum%s",
			    labels);
	}
}

void metrics_print(struct metrics *metrics, struct response_tallies *tallies, struct buffer *out)
{
	SCOPED(metrics_fini) struct metrics copy = METRICS_INIT;

	metrics_copy(metrics, &copy);
	expand_tallies(tallies, &copy);
	out->failed |= copy.series.failed;
	ARRAY_FOREACH(series, &copy.series)
		buffer_printf(out, "%s %.15g\n", series->name, series->value);
}
