/*
 * Long-lived worker processes, started as they are needed. A worker that dies or overruns its
 * deadline costs one job, and is replaced. Any thread that may block can run a job.
 */
#pragma once

#include "base/metrics.h"
#include "worker/jobs/worker.h"
#include "worker/pool/turns.h"

struct worker_config {
	struct workspace workspace; /* whose scratch files come from a folder */
	uint64_t job_time, job_memory;
	uint64_t concurrency; /* processors to scan with */
	bool log_json;
};

struct pool_config {
	const char *name; /* for the metrics */
	unsigned size;
	unsigned reserve; /* of those, how many are kept for quick jobs */
	int niceness;
	bool may_use_network;
	const struct worker_config *workers; /* borrowed, as is `metrics` */
	struct metrics *metrics;
};

struct job {
	job_handler *handler; /* runs in the worker, with the next three as its message */
	struct bytes head, body;
	int fd; /* borrowed; or -1 */
	/* Jobs with the same value prefer the same worker, for the sake of its caches. */
	uint64_t affinity;
	/* A confined worker cannot load Capstone, so one that started without it is replaced. */
	bool disassembles;
	/* Gets the job's own messages, and may take their parts. Failure ends the job. */
	bool (*on_message)(void *context, struct channel *channel, struct message *message,
			   struct error *err);
	/* If the worker is lost the job is tried once more, unless this is false. It may be NULL.
	 */
	bool (*on_retry)(void *context);
	void *context;
	struct buffer *result; /* gets the body of JOB_DONE or JOB_FAILED; may be NULL */
	/* One that may be dropped may also be postponed, which is a retry. */
	enum dropping dropping;
};

struct pool;

MUST_CHECK bool pool_new(const struct pool_config *config, struct pool **out, struct error *err);
void pool_free(struct pool *pool);

/* Waits its turn for a worker, and then for the job to end. */
MUST_CHECK bool pool_run(struct pool *pool, const struct job *job, struct error *err);

/* Starts a worker ahead of the first job, which then need not wait for the program to load. */
void pool_start_worker(struct pool *pool);

bool pool_has_waiters(struct pool *pool);

/* Jobs that are running or waiting. */
unsigned pool_load(struct pool *pool);

/* Makes every job fail with ERR_BUSY, now and from now on. `pool` may be NULL. */
void pool_stop(struct pool *pool);

/* Becomes readable when the pool is stopped. */
int pool_stop_fd(const struct pool *pool);

/* Sleeps, and is false as soon as the pool is stopped. */
bool pool_sleep(const struct pool *pool, double seconds);
