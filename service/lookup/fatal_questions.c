#include "service/lookup/fatal_questions.h"

#include "base/log.h"

/* Through SHA-256, so that nobody can have another's question refused. */
static uint64_t key_of(const struct question_run *question)
{
	struct store_key key = store_key_derive((struct store_key){ 0 }, BYTES_OF(question->kind));

	return load_uint(store_key_derive(key, question->input).variant, 8, true);
}

static void count(struct metrics *metrics, const char *cause)
{
	metrics_add(metrics, 1, "relinfod_fatal_questions_total{cause=\"%s\"}", cause);
}

bool fatal_questions_guard(struct failure_memo *memo, struct metrics *metrics,
			   const struct question_run *question, struct pool *pool,
			   const struct job *job, struct error *err)
{
	if (!failure_memo_is_empty(memo) && !failure_memo_check(memo, key_of(question), err)) {
		count(metrics, "remembered");
		return fail_within(err, "not tried again so soon");
	}
	if (pool_run(pool, job, err))
		return true;
	if (err->kind != ERR_CRASHED && err->kind != ERR_TIMED_OUT)
		return false;
	failure_memo_note(memo, key_of(question), err);
	count(metrics, err->kind == ERR_CRASHED ? "crash" : "timeout");
	log_line(LOG_WARNING, "a question is refused for a while: %.400s: %s", question->summary,
		 err->message);
	return false;
}
