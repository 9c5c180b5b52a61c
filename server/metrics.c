#include "server/metrics.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

struct series {
	char name[120];
	double value;
};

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
static struct response_tally *find_tally(struct metrics *metrics, const char *type, unsigned status)
{
	struct response_tally *all = metrics->responses.items;

	for (size_t i = 0; i < metrics->responses.count; i++)
		if (all[i].status == status && text_equal(all[i].type, type))
			return &all[i];

	struct response_tally *added = array_extend(&metrics->responses, 1);
	if (added)
		*added = (struct response_tally){ type, status };
	return added;
}

void metrics_init(struct metrics *metrics)
{
	*metrics = (struct metrics){ .lock = PTHREAD_MUTEX_INITIALIZER };
	for (size_t i = 0; i < COUNT_OF(initial_series); i++)
		metrics_set(metrics, 0, "%s", initial_series[i]);
	for (size_t i = 0; i < COUNT_OF(initial_types); i++)
		find_tally(metrics, initial_types[i], 200);
}

void metrics_fini(struct metrics *metrics)
{
	array_fini(&metrics->series);
	array_fini(&metrics->responses);
}

/* Adds the series if it is new. NULL if there is no memory for that. */
static struct series *find_series(struct metrics *metrics, const struct series *wanted)
{
	size_t count = metrics->series.count, low = 0;

	for (size_t high = count; low < high;) {
		struct series *middle = &metrics->series.items[(low + high) / 2];
		int order = strcmp(wanted->name, middle->name);

		if (!order)
			return middle;
		if (order < 0)
			high = (low + high) / 2;
		else
			low = (low + high) / 2 + 1;
	}
	if (!array_extend(&metrics->series, 1))
		return NULL;

	struct series *added = &metrics->series.items[low];
	memmove(added + 1, added, (count - low) * sizeof *added);
	*added = *wanted;
	return added;
}

PRINTF_LIKE(4, 0)
static void update(struct metrics *metrics, bool relative, double value, const char *format,
		   va_list arguments)
{
	struct series wanted = { 0 };

	vsnprintf(wanted.name, sizeof wanted.name, format, arguments);

	LOCK_SCOPE(&metrics->lock);
	struct series *series = find_series(metrics, &wanted);
	if (series)
		series->value = relative ? series->value + value : value;
}

void metrics_add(struct metrics *metrics, double amount, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	update(metrics, true, amount, format, arguments);
	va_end(arguments);
}

void metrics_set(struct metrics *metrics, double value, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	update(metrics, false, value, format, arguments);
	va_end(arguments);
}

void metrics_count_response(struct metrics *metrics, const char *type, unsigned status,
			    uint64_t bytes, double seconds)
{
	LOCK_SCOPE(&metrics->lock);
	struct response_tally *tally = find_tally(metrics, type, status);

	if (!tally)
		return;
	tally->count++;
	tally->bytes += bytes;
	tally->seconds += seconds;
}

/* The series that the tallies make up. */
static void expand_tallies(const struct response_tally_array *tallies, struct metrics *out)
{
	ARRAY_FOREACH(tally, tallies) {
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

void metrics_print(struct metrics *metrics, struct buffer *out)
{
	SCOPED(metrics_fini) struct metrics copy = { .lock = PTHREAD_MUTEX_INITIALIZER };

	pthread_mutex_lock(&metrics->lock);
	array_append_bytes(&copy.series, array_bytes(&metrics->series));
	array_append_bytes(&copy.responses, array_bytes(&metrics->responses));
	pthread_mutex_unlock(&metrics->lock);

	expand_tallies(&copy.responses, &copy);
	out->failed |= copy.series.failed || copy.responses.failed;
	ARRAY_FOREACH(series, &copy.series) {
		buffer_printf(out, "%s %.15g\n", series->name, series->value);
	}
}
