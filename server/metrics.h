/*
 * Prometheus series, each named by its whole text, such as `error_count{kind="scan"}`. A label's
 * value must come from a fixed set, never from outside. Any thread may call these.
 */
#pragma once

#include "base/buffer.h"

DEFINE_ARRAY(response_tally);

struct metrics {
	pthread_mutex_t lock;
	ARRAY(struct series) series;           /* sorted by name */
	struct response_tally_array responses; /* a tally for each type and status */
};

/* The series that dashboards expect exist from the start, at 0. */
void metrics_init(struct metrics *metrics);
void metrics_fini(struct metrics *metrics);

void metrics_add(struct metrics *metrics, double amount, const char *format, ...) PRINTF_LIKE(3, 4);
void metrics_set(struct metrics *metrics, double value, const char *format, ...) PRINTF_LIKE(3, 4);

/*
 * Counts a response in all the http_ series that go by type and status, far more cheaply than
 * metrics_add() could. `type` must be a constant.
 */
void metrics_count_response(struct metrics *metrics, const char *type, unsigned status,
			    uint64_t bytes, double seconds);

void metrics_print(struct metrics *metrics, struct buffer *out);
