/* Monotonic time, in seconds, and waiting against it. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

static inline double clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Waits on `condition`; false once clock_now() has reached `deadline`. */
static inline bool clock_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline)
{
	struct timespec until = { .tv_sec = (time_t)deadline };

	until.tv_nsec = (long)((deadline - (double)until.tv_sec) * 1e9);
	return pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &until) == 0;
}

/* The time left until `deadline` as poll() takes it, an hour at most. */
static inline int clock_milliseconds_until(double deadline)
{
	double left = deadline - clock_now();

	return left <= 0 ? 0 : left > 3600 ? 3600 * 1000 : (int)(left * 1000) + 1;
}
