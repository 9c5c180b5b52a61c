#include "worker/pool/turns.h"

#include "base/clock.h"

/* A job that ends sooner costs its client nothing. */
#define FREE_SECONDS 0.1
/* A job that may yet end this soon is not worth a worker's restart and the loss of its caches. */
#define GRACE_SECONDS 0.25
/* A job is long by its processor time, which a busy machine does not inflate, or by waiting. */
#define LONG_CPU_SECONDS 0.15
#define LONG_SECONDS 1.0
/* Past this, were a job dropped, a client that times out and asks again would never get its file.
 */
#define WORTH_FINISHING_SECONDS 5.0

static void count(const struct turns *turns, double amount, const char *name)
{
	metrics_add(turns->metrics, amount, "relinfod_jobs_%s{lane=\"%s\"}", name, turns->lane);
}

void turns_init(struct turns *turns, const char *lane, unsigned size, unsigned reserve,
		struct metrics *metrics)
{
	*turns = (struct turns){ lane, metrics, size, reserve, PTHREAD_MUTEX_INITIALIZER };
	TAILQ_INIT(&turns->untried.waiting);
	TAILQ_INIT(&turns->postponed.waiting);
	count(turns, 0, "waiting");
	count(turns, 0, "dropped_total");
	if (reserve)
		count(turns, 0, "postponed_total");
}

static struct turn_queue *queue_of(const struct turn *turn)
{
	return turn->is_postponed ? &turn->turns->postponed : &turn->turns->untried;
}

/* This and the next three need the lock. A turn joins the next round that lacks its client. */
static void enqueue(struct turn *turn)
{
	struct turn_queue *queue = queue_of(turn);
	struct turn *other;

	turn->round = queue->round + 1;
	TAILQ_FOREACH(other, &queue->waiting, link) {
		if (other->round > turn->round)
			break;
		if (other->requester.client == turn->requester.client)
			turn->round = other->round + 1;
	}
	if (other)
		TAILQ_INSERT_BEFORE(other, turn, link);
	else
		TAILQ_INSERT_TAIL(&queue->waiting, turn, link);
	turn->turns->waiting++;
}

static void dequeue(struct turn *turn)
{
	TAILQ_REMOVE(&queue_of(turn)->waiting, turn, link);
	turn->turns->waiting--;
}

static bool has_room_for_long(const struct turns *turns)
{
	return turns->running_long < turns->size - turns->reserve;
}

static void grant_turns(struct turns *turns)
{
	while (turns->running < turns->size) {
		struct turn *next =
			has_room_for_long(turns) ? TAILQ_FIRST(&turns->postponed.waiting) : NULL;

		next = next ?: TAILQ_FIRST(&turns->untried.waiting);
		if (!next)
			return;
		dequeue(next);
		queue_of(next)->round = next->round;
		turns->running++;
		turns->running_long += next->is_long = next->is_postponed;
		next->is_postponed = false;
		next->is_granted = true;
		pthread_cond_signal(&next->granted);
	}
}

void turns_stop(struct turns *turns)
{
	LOCK_SCOPE(&turns->lock);
	struct turn *turn;

	turns->stopped = true;
	TAILQ_FOREACH(turn, &turns->untried.waiting, link)
		pthread_cond_signal(&turn->granted);
	TAILQ_FOREACH(turn, &turns->postponed.waiting, link)
		pthread_cond_signal(&turn->granted);
}

unsigned turns_waiting(struct turns *turns)
{
	LOCK_SCOPE(&turns->lock);

	return turns->waiting;
}

unsigned turns_load(struct turns *turns)
{
	LOCK_SCOPE(&turns->lock);

	return turns->running + turns->waiting;
}

static void charge(struct turn *turn, double now)
{
	struct work_meter *meter = turn->requester.meter;

	if (!meter || turn->dropping == DROP_NEVER || now < turn->started + FREE_SECONDS)
		return;
	meter->charge(meter, turn->requester.client, now - turn->charged);
	turn->charged = now;
}

static bool is_wanted(const struct turn *turn, double age)
{
	return !turn->outer || (turn->dropping == DROP_EARLY && age > WORTH_FINISHING_SECONDS) ||
	       turn->outer->still_waits(turn->outer);
}

static double cpu_seconds_of(pid_t process)
{
	struct timespec used;
	clockid_t clock;

	if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &used) != 0)
		return 0;
	return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

/* Processor time counts from the first check, which spares quick jobs the asking. */
static bool has_proved_long(struct turn *turn, double age)
{
	double used = cpu_seconds_of(*turn->worker);

	turn->cpu_before = fmin(turn->cpu_before, used);
	return used > turn->cpu_before + LONG_CPU_SECONDS || age > LONG_SECONDS;
}

static bool may_be_long(struct turn *turn)
{
	LOCK_SCOPE(&turn->turns->lock);

	if (!turn->is_long && has_room_for_long(turn->turns)) {
		turn->is_long = true;
		turn->turns->running_long++;
	}
	return turn->is_long;
}

static bool goes_on(struct requester *self)
{
	struct turn *turn = (struct turn *)self;
	double now = clock_now(), age = now - turn->started;

	if (turn->is_dropped || turn->is_postponed)
		return false;
	if (now < turn->checked + REQUESTER_CHECK_SECONDS / 2)
		return true;
	turn->checked = now;
	charge(turn, now);
	turn->is_dropped = age > GRACE_SECONDS && !is_wanted(turn, age);
	turn->is_postponed = !turn->is_dropped && has_proved_long(turn, age) && !may_be_long(turn);
	return !turn->is_dropped && !turn->is_postponed;
}

struct turn turn_for(struct turns *turns, enum dropping dropping)
{
	return (struct turn){ requester_inherit(goes_on), requester_current(), turns, dropping,
			      .granted = PTHREAD_COND_INITIALIZER };
}

static bool await_grant(struct turn *turn, struct error *err)
{
	struct turns *turns = turn->turns;
	LOCK_SCOPE(&turns->lock);

	turn->is_granted = false;
	enqueue(turn);
	if (!turns->stopped)
		grant_turns(turns);
	if (turn->is_granted)
		return true;
	count(turns, 1, "waiting");
	while (!turn->is_granted && !turns->stopped &&
	       requester_wait(&turn->granted, &turns->lock, err))
		continue;
	count(turns, -1, "waiting");
	if (!turn->is_granted)
		dequeue(turn);
	return turn->is_granted ||
	       (turns->stopped && fail(err, ERR_BUSY, "the server is stopping"));
}

bool turn_begin(struct turn *turn, struct error *err)
{
	bool may_drop = turn->dropping != DROP_NEVER;

	requester_replace(may_drop ? turn->outer : NULL);
	if (!requester_check(err) || !await_grant(turn, err)) {
		count(turn->turns, may_drop && !is_wanted(turn, 0), "dropped_total");
		requester_replace(turn->outer);
		return false;
	}
	turn->cpu_before = INFINITY;
	turn->started = turn->checked = turn->charged = clock_now();
	requester_replace(may_drop ? &turn->requester : NULL);
	return true;
}

bool turn_end(struct turn *turn)
{
	struct turns *turns = turn->turns;

	requester_replace(turn->outer);
	charge(turn, clock_now());
	if (turn->is_dropped || turn->is_postponed)
		count(turns, 1, turn->is_dropped ? "dropped_total" : "postponed_total");

	LOCK_SCOPE(&turns->lock);
	turns->running--;
	turns->running_long -= turn->is_long;
	grant_turns(turns);
	return turn->is_postponed;
}
