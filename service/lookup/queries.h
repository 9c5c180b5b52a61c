/* Runs the questions of inspector/ in workers. */
#pragma once

#include "base/back_off.h"
#include "inspector/query.h"
#include "service/files/file_cache.h"
#include "service/lookup/index_queue.h"
#include "service/lookup/locate.h"

/* All of it is borrowed. Any thread may use it. */
struct query_runner {
	const struct file_locator *locator;
	const struct file_cache *files;
	struct pool *pool;
	struct index_queue *unindexed;
	struct failure_memo *failures; /* of questions, and of derivations */
	/* For a question about many files: it fetches none, and copes with a damaged index itself.
	 */
	bool is_sweep;
};

/* On success `result` is as worker/jobs/query_job.h says. It blocks. */
MUST_CHECK bool query_run(const struct query_runner *runner, query_handler *handler,
			  const cJSON *parameters, struct bytes body, struct buffer *result,
			  struct error *err);

/* What is too long to hold in memory while a question waits, or its answer does. */
struct query_files {
	struct region body; /* if its size is not 0, in place of the body */
	int answer; /* -1 at first. If `result` is only a letter, this may be the rest; owned */
};

/* As query_run(). `files` may be NULL. */
MUST_CHECK bool query_run_with_files(const struct query_runner *runner, query_handler *handler,
				     const cJSON *parameters, struct bytes body,
				     struct query_files *files, struct buffer *result,
				     struct error *err);
