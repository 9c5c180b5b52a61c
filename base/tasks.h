/* Short-lived threads for work that waits: on a worker, a scan or another server. */
#pragma once

#include "base/error.h"

struct tasks {
	pthread_mutex_t lock; /* guards `running` */
	pthread_cond_t all_done;
	unsigned running;
};

#define TASKS_INIT ((struct tasks){ PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0 })

/* Calls `run` on a thread of its own. ERR_BUSY if there can be no more threads. */
MUST_CHECK bool tasks_start(struct tasks *tasks, void (*run)(void *context), void *context,
			    struct error *err);

/* How many processors this process may run on. */
unsigned cpu_count(void);

unsigned tasks_running(struct tasks *tasks);
void tasks_wait(struct tasks *tasks);
