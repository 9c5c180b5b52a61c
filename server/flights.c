#include "server/flights.h"

#include <fcntl.h>
#include <sys/queue.h>

struct flights {
	struct tasks *tasks;
	pthread_mutex_t lock; /* guards the list and every flight */
	LIST_HEAD(, flight) pending;
};

struct flight {
	struct flights *flights;
	struct flight_plan plan;
	pthread_cond_t settled_changed;
	bool settled;
	struct stored result; /* without a descriptor, `error` says why */
	struct error error;
	unsigned holders;
	LIST_ENTRY(flight) link;
};

bool flights_new(struct tasks *tasks, struct flights **out, struct error *err)
{
	*out = malloc(sizeof **out);
	if (!*out)
		return fail_no_memory(err);
	**out = (struct flights){ .tasks = tasks, .lock = PTHREAD_MUTEX_INITIALIZER };
	return true;
}

void flights_free(struct flights *flights)
{
	free(flights);
}

static void settle(struct flight *flight)
{
	flight->settled = true;
	LIST_REMOVE(flight, link);
	pthread_cond_broadcast(&flight->settled_changed);
}

static void let_go(struct flight *flight)
{
	if (--flight->holders)
		return;
	stored_fini(&flight->result);
	free(flight);
}

void flight_deliver(struct flight *flight, struct stored *result)
{
	LOCK_SCOPE(&flight->flights->lock);

	if (flight->settled)
		return;
	flight->result = *result;
	*result = STORED_NONE;
	settle(flight);
}

static void fly(void *context)
{
	struct flight *flight = context;
	struct error err;

	if (flight->plan.run(flight, flight->plan.context, &err))
		error_set(&err, ERR_CRASHED, "the job ended without a result");
	flight->plan.release(flight->plan.context);

	LOCK_SCOPE(&flight->flights->lock);
	if (!flight->settled) {
		flight->error = err;
		settle(flight);
	}
	let_go(flight);
}

static struct flight *find_pending(const struct flights *flights, const struct flight_plan *plan)
{
	struct flight *flight;

	LIST_FOREACH(flight, &flights->pending, link)
		if (flight->plan.encoding == plan->encoding &&
		    memcmp(&flight->plan.key, &plan->key, sizeof plan->key) == 0)
			break;
	return flight;
}

static struct flight *launch(struct flights *flights, const struct flight_plan *plan,
			     struct error *err)
{
	AUTO_FREE struct flight *flight = malloc(sizeof *flight);

	if (!flight) {
		error_set(err, ERR_NO_MEMORY, "out of memory");
		return NULL;
	}
	*flight = (struct flight){
		.flights = flights,
		.plan = *plan,
		.settled_changed = PTHREAD_COND_INITIALIZER,
		.result = STORED_NONE,
		.holders = 1,
	};
	if (!tasks_start(flights->tasks, fly, flight, err))
		return NULL;
	LIST_INSERT_HEAD(&flights->pending, flight, link);
	return TAKE(flight);
}

static bool copy_result(const struct flight *flight, struct stored *out, struct error *err)
{
	if (flight->result.fd < 0) {
		*err = flight->error;
		return false;
	}
	*out = flight->result;
	out->fd = fcntl(flight->result.fd, F_DUPFD_CLOEXEC, 0);
	return out->fd >= 0 || fail_errno(err, "cannot share a prepared file");
}

bool flights_join(struct flights *flights, const struct flight_plan *plan, struct stored *out,
		  struct error *err)
{
	LOCK_SCOPE(&flights->lock);
	struct flight *flight = find_pending(flights, plan);

	if (flight || !(flight = launch(flights, plan, err)))
		plan->release(plan->context);
	if (!flight || !out)
		return flight != NULL;

	flight->holders++;
	while (!flight->settled)
		pthread_cond_wait(&flight->settled_changed, &flights->lock);

	bool done = copy_result(flight, out, err);
	let_go(flight);
	return done;
}
