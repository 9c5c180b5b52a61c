/* Keeps a question that crashes a worker, or takes too long, from doing so again and again. */
#pragma once

#include "base/back_off.h"
#include "indexer/store/key.h"
#include "worker/pool/pool.h"

struct question_run {
	/* These two tell one question from another. */
	code_reference kind;
	struct bytes input;
	const char *summary; /* for the log */
};

/* As pool_run(). Such a question is logged and counted, and then fails at once for a while. */
MUST_CHECK bool fatal_questions_guard(struct failure_memo *memo, struct metrics *metrics,
				      const struct question_run *question, struct pool *pool,
				      const struct job *job, struct error *err);
