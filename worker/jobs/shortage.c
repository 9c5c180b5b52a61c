#include "worker/jobs/shortage.h"

#include "base/allocation.h"

/* The hooks take no context. */
static _Atomic uint64_t allocation_max;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct error first;

static void exit_for_memory(size_t size)
{
	_exit(size > allocation_max ? WORKER_OVER_MEMORY_LIMIT : WORKER_OUT_OF_MEMORY);
}

static void note(const struct error *cause)
{
	LOCK_SCOPE(&lock);

	if (first.kind == ERR_NONE)
		first = *cause;
}

void shortage_watch(uint64_t memory_limit)
{
	allocation_max = memory_limit;
	allocation_on_failure(exit_for_memory);
	error_on_shortage(note);
}

bool shortage_check(struct error *err)
{
	LOCK_SCOPE(&lock);

	return first.kind == ERR_NONE || fail_with(err, &first);
}
