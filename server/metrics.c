#include "server/metrics.h"

#include <stdarg.h>
#include <stdio.h>

struct series {
	char name[120];
	double value;
};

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
	"relinfod_relocations_total{outcome=\"resolved\"}",
	"relinfod_relocations_total{outcome=\"kept\"}",
	"relinfod_relocations_total{outcome=\"unsupported\"}",
	"relinfod_store_requests_total{result=\"hit\"}",
	"relinfod_store_requests_total{result=\"miss\"}",
	"relinfod_extractions_total",
	"relinfod_worker_deaths_total",
};

void metrics_init(struct metrics *metrics)
{
	*metrics = (struct metrics){ .lock = PTHREAD_MUTEX_INITIALIZER };
	for (size_t i = 0; i < COUNT_OF(initial_series); i++)
		metrics_set(metrics, 0, "%s", initial_series[i]);
}

void metrics_fini(struct metrics *metrics)
{
	buffer_fini(&metrics->series);
}

/* Adds the series if it is new. NULL if there is no memory for that. */
static struct series *find_series(struct metrics *metrics, const struct series *wanted)
{
	size_t count = BUFFER_COUNT(&metrics->series, struct series), low = 0;

	for (size_t high = count; low < high;) {
		struct series *middle =
			&BUFFER_ITEMS(&metrics->series, struct series)[(low + high) / 2];
		int order = strcmp(wanted->name, middle->name);

		if (!order)
			return middle;
		if (order < 0)
			high = (low + high) / 2;
		else
			low = (low + high) / 2 + 1;
	}
	if (!buffer_extend(&metrics->series, sizeof *wanted))
		return NULL;

	struct series *added = &BUFFER_ITEMS(&metrics->series, struct series)[low];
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

void metrics_print(struct metrics *metrics, struct buffer *out)
{
	LOCK_SCOPE(&metrics->lock);
	const struct series *all = BUFFER_ITEMS(&metrics->series, struct series);

	for (size_t i = 0; i < BUFFER_COUNT(&metrics->series, struct series); i++)
		buffer_printf(out, "%s %.15g\n", all[i].name, all[i].value);
}
