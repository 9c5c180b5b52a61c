/*
 * Prometheus series, each named by its whole text, such as `error_count{kind="scan"}`. A label's
 * value must come from a fixed set, never from outside. Any thread may call these.
 */
#pragma once

#include "base/buffer.h"

struct series {
	char name[120];
	double value;
};

struct metrics {
	pthread_mutex_t lock;
	ARRAY(struct series) series; /* sorted by name */
};

#define METRICS_INIT ((struct metrics){ .lock = PTHREAD_MUTEX_INITIALIZER })

void metrics_fini(struct metrics *metrics);

void metrics_add(struct metrics *metrics, double amount, const char *format, ...) PRINTF_LIKE(3, 4);
void metrics_set(struct metrics *metrics, double value, const char *format, ...) PRINTF_LIKE(3, 4);

/* `copy` is empty, and only this thread's. */
void metrics_copy(struct metrics *metrics, struct metrics *copy);
