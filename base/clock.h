/* Monotonic time, in seconds, and waiting against it. */
#pragma once

#include <math.h>
#include <poll.h>
#include <time.h>

#include "base/error.h"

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

/*
 * As poll() on one descriptor, for `seconds` at most. ERR_BUSY once `stop_fd` is readable, and
 * ERR_TIMED_OUT after the job's `deadline`. Either descriptor may be -1.
 */
static inline bool clock_poll(struct pollfd *watched, double seconds, int stop_fd, double deadline,
			      struct error *err)
{
	struct pollfd both[] = { *watched, { stop_fd, POLLIN } };

	poll(both, 2, (int)(1000 * fmax(0, fmin(fmin(seconds, 3600), deadline - clock_now()))) + 1);
	*watched = both[0];
	if (both[1].revents)
		return fail(err, ERR_BUSY, "the server is stopping");
	return clock_now() < deadline ||
	       fail(err, ERR_TIMED_OUT, "took longer than --max-job-time");
}
