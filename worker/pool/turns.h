/*
 * Which job of a lane gets a worker next, and for how long it may keep it.
 *
 * Clients take turns, so a client with many jobs waiting delays another's by one job. Nobody can
 * tell beforehand whether a job is quick, so a lane may keep workers in reserve: a job that turns
 * out to be long, and finds all but those taken by long jobs, is ended and starts again later.
 */
#pragma once

#include <sys/queue.h>

#include "base/metrics.h"
#include "base/requester.h"

/* What becomes of a job whose requester no longer waits. A dropped job fails with ERR_BUSY. */
enum dropping {
	DROP_NEVER,
	/* Its result is stored, so it is finished once it has run for a few seconds. */
	DROP_EARLY,
	DROP_ALWAYS,
};

struct turn_queue {
	TAILQ_HEAD(turn_list, turn) waiting; /* by round */
	uint64_t round;                      /* in which each client has at most one turn */
};

/* It must not be moved. Any thread may use it. */
struct turns {
	const char *lane;
	struct metrics *metrics;
	unsigned size, reserve;

	pthread_mutex_t lock; /* guards all below, and the turns in the queues */
	struct turn_queue untried, postponed;
	unsigned waiting, running, running_long;
	bool stopped;
};

/* It belongs to the thread that runs the job, whose requester it is while the job runs. */
struct turn {
	struct requester requester;
	struct requester *outer;
	struct turns *turns;
	enum dropping dropping;
	const pid_t *worker; /* the caller sets this once the turn has begun */
	double started, checked, charged, cpu_before;
	bool is_long, is_dropped, is_postponed;

	pthread_cond_t granted;
	bool is_granted;
	uint64_t round;
	TAILQ_ENTRY(turn) link;
};

/* `lane` and `metrics` are borrowed. `reserve` is less than `size`. */
void turns_init(struct turns *turns, const char *lane, unsigned size, unsigned reserve,
		struct metrics *metrics);

/* Makes turn_begin() fail, now and from now on. */
void turns_stop(struct turns *turns);

unsigned turns_waiting(struct turns *turns);

/* Those that are running or waiting. */
unsigned turns_load(struct turns *turns);

struct turn turn_for(struct turns *turns, enum dropping dropping);

/*
 * Waits until a worker is free for the job. From then until turn_end(), requester_check() fails if
 * the job must let go of it.
 */
MUST_CHECK bool turn_begin(struct turn *turn, struct error *err);

/* Returns whether the job was postponed, and is to begin again. */
bool turn_end(struct turn *turn);
