#include "base/back_off.h"

#include "base/clock.h"

enum {
	SECONDS_MAX = 600,
	REMEMBERED_MAX = 1024,
};

struct remembered_failure {
	uint64_t key, count;
	double retry_at;
	struct error cause;
};

double back_off_seconds(uint64_t failures)
{
	return fmin(exp2((double)failures - 1), SECONDS_MAX);
}

void failure_memo_fini(struct failure_memo *memo)
{
	array_fini(&memo->failures);
}

/* What has not failed again in so long has probably succeeded. The caller holds the lock. */
static void forget_old(struct failure_memo *memo)
{
	for (size_t i = memo->failures.count; i-- > 0;)
		if (clock_now() > memo->failures.items[i].retry_at + SECONDS_MAX)
			memo->failures.items[i] = memo->failures.items[--memo->failures.count];
}

bool failure_memo_is_empty(struct failure_memo *memo)
{
	LOCK_SCOPE(&memo->lock);

	forget_old(memo);
	return !memo->failures.count;
}

bool failure_memo_check(struct failure_memo *memo, uint64_t key, struct error *err)
{
	LOCK_SCOPE(&memo->lock);

	ARRAY_FOREACH(each, &memo->failures)
		if (each->key == key && clock_now() < each->retry_at)
			return fail_with(err, &each->cause);
	return true;
}

/* With no room for another, it takes the place of the one that is due first. NULL if none is. */
static struct remembered_failure *find_or_add(struct failure_memo *memo, uint64_t key)
{
	struct remembered_failure *place = memo->failures.count ? memo->failures.items : NULL;

	ARRAY_FOREACH(each, &memo->failures) {
		if (each->key == key)
			return each;
		if (place && each->retry_at < place->retry_at)
			place = each;
	}
	if (memo->failures.count < REMEMBERED_MAX)
		place = array_extend(&memo->failures, 1) ?: place;
	memo->failures.failed = false;
	if (place)
		*place = (struct remembered_failure){ key };
	return place;
}

void failure_memo_note(struct failure_memo *memo, uint64_t key, const struct error *cause)
{
	LOCK_SCOPE(&memo->lock);

	forget_old(memo);

	struct remembered_failure *failure = find_or_add(memo, key);
	if (!failure)
		return;
	failure->count++;
	failure->cause = *cause;
	failure->retry_at =
		clock_now() +
		(error_is_transient(cause) ? back_off_seconds(failure->count) : SECONDS_MAX);
}
