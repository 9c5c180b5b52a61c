#include "service/files/single_flight.h"

#include <fcntl.h>

#include "base/requester.h"

struct shared_work {
	struct requester requester; /* stands for all who wait */
	struct single_flight *group;
	struct work_plan plan;
	pthread_cond_t settled_changed;
	bool settled, is_abandoned;
	bool is_unasked;      /* someone wants it made without waiting for it */
	struct stored result; /* without a descriptor, `error` says why */
	struct error error;
	unsigned holders; /* its own thread, and those who wait */
	LIST_ENTRY(shared_work) link;
};

static void settle(struct shared_work *work)
{
	work->settled = true;
	LIST_REMOVE(work, link);
	pthread_cond_broadcast(&work->settled_changed);
}

static void let_go(struct shared_work *work)
{
	if (--work->holders)
		return;
	stored_fini(&work->result);
	free(work);
}

void shared_work_deliver(struct shared_work *work, struct stored *result)
{
	LOCK_SCOPE(&work->group->lock);

	if (work->settled)
		return;
	work->result = stored_take(result);
	settle(work);
}

/* Once abandoned it is no longer pending, so whoever asks later starts it afresh. */
static bool is_wanted(struct requester *self)
{
	struct shared_work *work = (struct shared_work *)self;
	LOCK_SCOPE(&work->group->lock);

	if (!work->settled && !work->is_unasked && work->holders == 1) {
		work->is_abandoned = true;
		settle(work);
	}
	return !work->is_abandoned;
}

static void run_work(void *context)
{
	struct shared_work *work = context;
	struct error err;

	requester_replace(&work->requester);
	if (work->plan.run(work, work->plan.context, &err))
		error_set(&err, ERR_CRASHED, "the job ended without a result");
	requester_replace(NULL);
	work->plan.release(work->plan.context);

	LOCK_SCOPE(&work->group->lock);
	if (!work->settled) {
		work->error = err;
		settle(work);
	}
	let_go(work);
}

static struct shared_work *find_pending(const struct single_flight *group,
					const struct work_plan *plan)
{
	struct shared_work *work;

	LIST_FOREACH(work, &group->pending, link)
		if (work->plan.encoding == plan->encoding &&
		    store_key_equal(&work->plan.key, &plan->key))
			break;
	return work;
}

static bool start_work(struct single_flight *group, const struct work_plan *plan,
		       struct shared_work **out, struct error *err)
{
	AUTO_FREE struct shared_work *work = malloc(sizeof *work);

	if (!work)
		return fail_no_memory(err);
	*work = (struct shared_work){
		requester_inherit(is_wanted), group,       *plan, PTHREAD_COND_INITIALIZER,
		.result = STORED_NONE,        .holders = 1
	};
	if (!tasks_start(group->tasks, run_work, work, err))
		return false;
	LIST_INSERT_HEAD(&group->pending, work, link);
	*out = TAKE(work);
	return true;
}

static bool copy_result(const struct shared_work *work, struct stored *out, struct error *err)
{
	if (work->result.fd < 0)
		return fail_with(err, &work->error);
	*out = work->result;
	out->fd = fcntl(work->result.fd, F_DUPFD_CLOEXEC, 0);
	return out->fd >= 0 || fail_errno(err, "cannot share a prepared file");
}

bool single_flight_join(struct single_flight *group, const struct work_plan *plan,
			struct stored *out, struct error *err)
{
	LOCK_SCOPE(&group->lock);
	struct shared_work *work = find_pending(group, plan);

	if (work || !start_work(group, plan, &work, err))
		plan->release(plan->context);
	if (!work)
		return false;
	if (!out)
		return work->is_unasked = true;

	work->holders++;
	while (!work->settled && requester_wait(&work->settled_changed, &group->lock, err))
		continue;

	bool done = work->settled && copy_result(work, out, err);
	let_go(work);
	return done;
}
