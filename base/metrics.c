#include "base/metrics.h"

#include <stdarg.h>
#include <stdio.h>

void metrics_fini(struct metrics *metrics)
{
	array_fini(&metrics->series);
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

void metrics_copy(struct metrics *metrics, struct metrics *copy)
{
	LOCK_SCOPE(&metrics->lock);

	array_append_bytes(&copy->series, array_bytes(&metrics->series));
}
