#include "worker/pool/pool.h"

#include <poll.h>
#include <sys/eventfd.h>

#include "base/clock.h"
#include "base/log.h"
#include "worker/pool/process.h"

#define MEMORY_ADVICE "needs more than --max-job-memory, or than the machine has free"

struct slot {
	struct process process; /* belongs to the thread that made the slot busy */
	bool busy, disassembles;
	uint64_t affinity; /* of its last job */
};

struct pool {
	struct pool_config config;
	int stop_fd;
	struct turns turns;

	pthread_mutex_t lock; /* guards all below */
	unsigned busy_count;
	struct slot slots[];
};

/* The caller holds the lock, or is the only thread. */
static void set_busy_count(struct pool *pool, unsigned count)
{
	pool->busy_count = count;
	metrics_set(pool->config.metrics, count, "relinfod_workers_busy{lane=\"%s\"}",
		    pool->config.name);
}

bool pool_new(const struct pool_config *config, struct pool **out, struct error *err)
{
	AUTO_FREE struct pool *pool = calloc(1, sizeof *pool + config->size * sizeof *pool->slots);

	if (!pool)
		return fail_no_memory(err);
	pool->config = *config;
	set_busy_count(pool, 0);
	pthread_mutex_init(&pool->lock, NULL);
	turns_init(&pool->turns, config->name, config->size, config->reserve, config->metrics);
	pool->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (pool->stop_fd < 0)
		return fail_errno(err, "cannot create a worker pool");
	*out = TAKE(pool);
	return true;
}

void pool_free(struct pool *pool)
{
	if (!pool)
		return;
	for (unsigned i = 0; i < pool->config.size; i++)
		process_end(&pool->slots[i].process, true);
	close(pool->stop_fd);
	free(pool);
}

static bool must_restart(const struct slot *slot, const struct job *job)
{
	return slot->process.pid && job->disassembles && !slot->disassembles;
}

static int suitability(const struct slot *slot, const struct job *job)
{
	if (slot->busy)
		return 0;
	if (must_restart(slot, job))
		return 1;
	return !slot->process.pid ? 2 : slot->affinity == job->affinity ? 4 : 3;
}

/* It is the job's turn, so one is free. */
static struct slot *acquire(struct pool *pool, const struct job *job)
{
	LOCK_SCOPE(&pool->lock);
	struct slot *best = &pool->slots[0];

	for (unsigned i = 1; i < pool->config.size; i++)
		if (suitability(&pool->slots[i], job) > suitability(best, job))
			best = &pool->slots[i];
	best->busy = true;
	best->affinity = job->affinity;
	set_busy_count(pool, pool->busy_count + 1);
	return best;
}

static void release(struct pool *pool, struct slot *slot)
{
	LOCK_SCOPE(&pool->lock);

	slot->busy = false;
	set_busy_count(pool, pool->busy_count - 1);
}

static bool make_ready(const struct pool *pool, struct slot *slot, const struct job *job,
		       struct error *err)
{
	struct process *process = &slot->process;
	const struct worker_config *config = pool->config.workers;
	struct worker_setup setup = { config->workspace.limits, config->job_memory,
				      pool->config.niceness,    pool->config.may_use_network,
				      config->log_json,         job->disassembles };

	if (must_restart(slot, job))
		process_end(process, true);

	bool is_new = !process->pid;
	if (is_new)
		slot->disassembles = job->disassembles;
	if (is_new && !process_start(process, err))
		return false;
	process->channel.stop_fd = pool->stop_fd;
	process->channel.deadline = clock_now() + (double)config->job_time;
	return !is_new ||
	       channel_send(&process->channel, WORKER_SETUP, BYTES_OF(setup), NO_BYTES, -1, err);
}

static bool give_scratch_file(const struct pool *pool, struct channel *channel, struct error *err)
{
	AUTO_CLOSE int fd = -1;
	struct error cause;

	if (!scratch_create(&pool->config.workers->workspace.scratch, &fd, &cause))
		return channel_send_error(channel, ANSWER_FAILED, &cause, NO_BYTES, err);
	return channel_send(channel, ANSWER, NO_BYTES, NO_BYTES, fd, err);
}

static bool handle(const struct pool *pool, struct channel *channel, const struct job *job,
		   struct message *message, struct error *err)
{
	if (message->type == ASK_SCRATCH)
		return give_scratch_file(pool, channel, err);
	return job->on_message ? job->on_message(job->context, channel, message, err)
			       : fail(err, ERR_CRASHED, "unexpected message from a worker");
}

/* Carries on until the worker's last message, which it leaves in `message`. */
static bool converse(const struct pool *pool, struct channel *channel, const struct job *job,
		     struct message *message, struct error *err)
{
	code_reference handler = CODE_REFERENCE(job->handler);

	if (!channel_send(channel, JOB_HANDLER, BYTES_OF(handler), NO_BYTES, -1, err) ||
	    !channel_send(channel, JOB_INPUT, job->head, job->body, job->fd, err))
		return false;
	while (channel_receive(channel, message, err)) {
		if (message->type == JOB_DONE || message->type == JOB_FAILED)
			return true;
		/* An answer may have been cut short for want of a requester. */
		if (!handle(pool, channel, job, message, err) || !requester_check(err))
			return false;
	}
	return false;
}

/* Sets *died if the worker crashed or was killed. */
static bool attempt(struct pool *pool, struct slot *slot, const struct job *job, bool *died,
		    struct error *err)
{
	SCOPED(message_fini) struct message last = MESSAGE_NONE;
	struct process *process = &slot->process;

	if (!make_ready(pool, slot, job, err) ||
	    !converse(pool, &process->channel, job, &last, err)) {
		bool has_gone = process->pid && process->channel.closed;
		int status = process_end(process, false);

		if (!has_gone)
			return false;
		process_explain_death(status, err);
		*died = err->kind == ERR_CRASHED || err->kind == ERR_SHORTAGE;
		if (*died) {
			log_line(LOG_WARNING, "%s", err->message);
			metrics_add(pool->config.metrics, 1, "relinfod_worker_deaths_total");
		}
		return false;
	}
	if (job->result) {
		buffer_fini(job->result);
		*job->result = last.body;
		last.body = (struct buffer){ 0 };
	}
	if (last.type == JOB_DONE)
		return true;
	message_error(&last, err);
	/* What it has cached may lack what did not fit. */
	if (error_is_shortage(err))
		process_end(process, false);
	return false;
}

/* What a worker keeps from earlier jobs may be all that it was short of. */
static bool deserves_fresh_worker(bool was_fresh, const struct error *cause)
{
	return !was_fresh && (cause->kind == ERR_NO_MEMORY || cause->kind == ERR_SHORTAGE);
}

static bool run_in_turn(struct pool *pool, struct turn *turn, const struct job *job,
			struct error *err)
{
	struct slot *slot = acquire(pool, job);
	bool died = false, is_fresh = !slot->process.pid;

	turn->worker = &slot->process.pid;

	bool done = attempt(pool, slot, job, &died, err);
	/* The input may be blameless: something else can have killed the worker, even at rest. */
	if (!done && (died || deserves_fresh_worker(is_fresh, err)) &&
	    (!job->on_retry || job->on_retry(job->context)))
		done = attempt(pool, slot, job, &died, err);
	release(pool, slot);
	if (!done && err->kind == ERR_NO_MEMORY && !strstr(err->message, MEMORY_ADVICE))
		error_prefix(err, MEMORY_ADVICE);
	return done;
}

bool pool_run(struct pool *pool, const struct job *job, struct error *err)
{
	struct turn turn = turn_for(&pool->turns, job->dropping);
	bool done;

	do {
		if (!turn_begin(&turn, err))
			return false;
		done = run_in_turn(pool, &turn, job, err);
	} while (turn_end(&turn) && (!job->on_retry || job->on_retry(job->context)));
	return done;
}

void pool_start_worker(struct pool *pool)
{
	const struct job any = { .disassembles = true };
	struct turn turn = turn_for(&pool->turns, DROP_NEVER);
	struct error ignored;

	if (!turn_begin(&turn, &ignored))
		return;

	struct slot *slot = acquire(pool, &any);
	if (!make_ready(pool, slot, &any, &ignored))
		process_end(&slot->process, false);
	release(pool, slot);
	turn_end(&turn);
}

bool pool_has_waiters(struct pool *pool)
{
	return turns_waiting(&pool->turns);
}

unsigned pool_load(struct pool *pool)
{
	return turns_load(&pool->turns);
}

void pool_stop(struct pool *pool)
{
	if (!pool)
		return;
	turns_stop(&pool->turns);
	eventfd_write(pool->stop_fd, 1);
}

int pool_stop_fd(const struct pool *pool)
{
	return pool->stop_fd;
}

bool pool_sleep(const struct pool *pool, double seconds)
{
	struct pollfd stop = { pool->stop_fd, POLLIN };

	return poll(&stop, 1, (int)fmin(1000 * seconds, INT_MAX)) <= 0;
}
