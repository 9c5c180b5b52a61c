#include "base/requester.h"

#include "base/clock.h"

enum {
	/* A client leaves one place free for this many of its own, so it gets three quarters. */
	PLACES_PER_FREE = 3
};

static _Thread_local struct requester *current;

bool client_has_its_share(uint64_t own, uint64_t vacant)
{
	return own && own + PLACES_PER_FREE >= PLACES_PER_FREE * vacant;
}

struct requester *requester_current(void)
{
	return current;
}

struct requester *requester_replace(struct requester *requester)
{
	struct requester *before = current;

	current = requester;
	return before;
}

struct requester requester_inherit(bool (*still_waits)(struct requester *self))
{
	struct requester heir = current ? *current : (struct requester){ 0 };

	heir.still_waits = still_waits;
	return heir;
}

bool requester_check(struct error *err)
{
	return !current || current->still_waits(current) ||
	       fail(err, ERR_BUSY, "nobody waits for the answer any more");
}

bool requester_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, struct error *err)
{
	if (!current) {
		pthread_cond_wait(condition, mutex);
		return true;
	}
	if (clock_wait(condition, mutex, clock_now() + REQUESTER_CHECK_SECONDS))
		return true;
	pthread_mutex_unlock(mutex);

	bool waits = requester_check(err);
	pthread_mutex_lock(mutex);
	return waits;
}
