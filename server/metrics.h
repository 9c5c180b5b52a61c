/* What /metrics shows: the service's series, and those of HTTP. Any thread may call these. */
#pragma once

#include "base/metrics.h"

/* Far cheaper to count than the six series that each makes up. */
struct response_tallies {
	pthread_mutex_t lock;
	ARRAY(struct response_tally) by_type_and_status;
};

/* The series that dashboards expect exist from the start, at 0. */
void response_tallies_init(struct response_tallies *tallies, struct metrics *metrics);
void response_tallies_fini(struct response_tallies *tallies);

/* `type` must be a constant. */
void response_tallies_add(struct response_tallies *tallies, const char *type, unsigned status,
			  uint64_t bytes, double seconds);

void metrics_print(struct metrics *metrics, struct response_tallies *tallies, struct buffer *out);
