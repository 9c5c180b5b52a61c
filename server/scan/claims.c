#include "server/scan/claims.h"

#include "base/text.h"

struct claims claims_with_limit(unsigned urgent_limit)
{
	return (struct claims){ urgent_limit, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER };
}

static bool is_held(const struct claims *claims, const char *path)
{
	const struct claim *claim;

	LIST_FOREACH(claim, &claims->held, link)
		if (text_equal(claim->path, path))
			break;
	return claim != NULL;
}

bool claim_init(struct claim *claim, struct claims *claims, const char *path, bool is_urgent)
{
	LOCK_SCOPE(&claims->lock);

	*claim = (struct claim){ .path = path, .is_urgent = is_urgent };
	while (!is_held(claims, path)) {
		if (!is_urgent || claims->urgent_count < claims->urgent_limit) {
			claim->claims = claims;
			claims->urgent_count += is_urgent;
			LIST_INSERT_HEAD(&claims->held, claim, link);
			return true;
		}
		pthread_cond_wait(&claims->released, &claims->lock);
	}
	while (is_held(claims, path))
		pthread_cond_wait(&claims->released, &claims->lock);
	return false;
}

void claim_fini(struct claim *claim)
{
	struct claims *claims = TAKE(claim->claims);

	if (!claims)
		return;

	LOCK_SCOPE(&claims->lock);
	LIST_REMOVE(claim, link);
	claims->urgent_count -= claim->is_urgent;
	pthread_cond_broadcast(&claims->released);
}
