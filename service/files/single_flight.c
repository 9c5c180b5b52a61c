#include "service/files/single_flight.h"

#include <fcntl.h>
#include <sys/queue.h>

struct single_flight {
	struct tasks *tasks;
	pthread_mutex_t lock; /* guards the list and all work in it */
	LIST_HEAD(, shared_work) pending;
};

struct shared_work {
	struct single_flight *group;
	struct work_plan plan;
	pthread_cond_t settled_changed;
	bool settled;
	struct stored result; /* without a descriptor, `error` says why */
	struct error error;
	unsigned holders;
	LIST_ENTRY(shared_work) link;
};

bool single_flight_new(struct tasks *tasks, struct single_flight **out, struct error *err)
{
	*out = malloc(sizeof **out);
	if (!*out)
		return fail_no_memory(err);
	**out = (struct single_flight){ .tasks = tasks, .lock = PTHREAD_MUTEX_INITIALIZER };
	return true;
}

void single_flight_free(struct single_flight *group)
{
	free(group);
}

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

static void run_work(void *context)
{
	struct shared_work *work = context;
	struct error err;

	if (work->plan.run(work, work->plan.context, &err))
		error_set(&err, ERR_CRASHED, "the job ended without a result");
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

static struct shared_work *start_work(struct single_flight *group, const struct work_plan *plan,
				      struct error *err)
{
	AUTO_FREE struct shared_work *work = malloc(sizeof *work);

	if (!work) {
		error_set(err, ERR_NO_MEMORY, "out of memory");
		return NULL;
	}
	*work = (struct shared_work){
		.group = group,
		.plan = *plan,
		.settled_changed = PTHREAD_COND_INITIALIZER,
		.result = STORED_NONE,
		.holders = 1,
	};
	if (!tasks_start(group->tasks, run_work, work, err))
		return NULL;
	LIST_INSERT_HEAD(&group->pending, work, link);
	return TAKE(work);
}

static bool copy_result(const struct shared_work *work, struct stored *out, struct error *err)
{
	if (work->result.fd < 0) {
		*err = work->error;
		return false;
	}
	*out = work->result;
	out->fd = fcntl(work->result.fd, F_DUPFD_CLOEXEC, 0);
	return out->fd >= 0 || fail_errno(err, "cannot share a prepared file");
}

bool single_flight_join(struct single_flight *group, const struct work_plan *plan,
			struct stored *out, struct error *err)
{
	LOCK_SCOPE(&group->lock);
	struct shared_work *work = find_pending(group, plan);

	if (work || !(work = start_work(group, plan, err)))
		plan->release(plan->context);
	if (!work || !out)
		return work != NULL;

	work->holders++;
	while (!work->settled)
		pthread_cond_wait(&work->settled_changed, &group->lock);

	bool done = copy_result(work, out, err);
	let_go(work);
	return done;
}
