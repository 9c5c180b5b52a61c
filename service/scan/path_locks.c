#include "service/scan/path_locks.h"

#include "base/text.h"

static bool is_held(const struct path_locks *locks, const char *path)
{
	const struct path_lock *held;

	LIST_FOREACH(held, &locks->held, link)
		if (text_equal(held->path, path))
			break;
	return held != NULL;
}

bool path_lock_init(struct path_lock *held, struct path_locks *locks, const char *path,
		    bool is_urgent)
{
	LOCK_SCOPE(&locks->lock);

	*held = (struct path_lock){ .path = path, .is_urgent = is_urgent };
	while (!is_held(locks, path)) {
		if (!is_urgent || locks->urgent_count < locks->urgent_limit) {
			held->locks = locks;
			locks->urgent_count += is_urgent;
			LIST_INSERT_HEAD(&locks->held, held, link);
			return true;
		}
		pthread_cond_wait(&locks->released, &locks->lock);
	}
	while (is_held(locks, path))
		pthread_cond_wait(&locks->released, &locks->lock);
	return false;
}

void path_lock_fini(struct path_lock *held)
{
	struct path_locks *locks = TAKE(held->locks);

	if (!locks)
		return;

	LOCK_SCOPE(&locks->lock);
	LIST_REMOVE(held, link);
	locks->urgent_count -= held->is_urgent;
	pthread_cond_broadcast(&locks->released);
}
