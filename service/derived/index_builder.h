/* Makes, in the background, the indexes that questions have missed. */
#pragma once

#include "service/derived/deriver.h"
#include "service/lookup/index_queue.h"

struct index_builder {
	struct deriver deriver;
	struct index_queue queue;
};

/* For tasks_start(). It returns once the queue and the deriver's pool are stopped. */
void index_builder_run(void *self);
