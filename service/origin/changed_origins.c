#include "service/origin/changed_origins.h"

#include "base/clock.h"

#define MEMORY_SECONDS 60.0

void changed_origins_fini(struct changed_origins *changes)
{
	key_map_fini(&changes->noted);
}

uint64_t changed_origins_note(struct changed_origins *changes, const struct origin *origin)
{
	struct stat status;
	struct stamp now =
		stat(origin->path.text, &status) == 0 ? stamp_of(&status) : (struct stamp){ 0 };
	const struct stamp stamps[] = { origin->stamp, now };
	uint64_t key = hash_bytes(hash_text(0, origin->path.text), BYTES_OF(stamps));
	LOCK_SCOPE(&changes->lock);
	struct error ignored;

	if (clock_now() >= changes->forget_at) {
		key_map_fini(&changes->noted);
		changes->forget_at = clock_now() + MEMORY_SECONDS;
	}

	const uint64_t *known = key_map_find(&changes->noted, key);
	if (known)
		return *known;
	changes->scan_wanted = changes->scans_begun + 1;
	(void)!key_map_put(&changes->noted, key, changes->scan_wanted, &ignored);
	return changes->scan_wanted;
}

void changed_origins_await(struct changed_origins *changes, uint64_t scan, double seconds)
{
	double deadline = clock_now() + seconds;
	LOCK_SCOPE(&changes->lock);

	while (changes->scans_ended < scan &&
	       clock_wait(&changes->scan_ended, &changes->lock, deadline))
		continue;
}

bool changed_origins_want_scan(struct changed_origins *changes)
{
	LOCK_SCOPE(&changes->lock);

	return changes->scan_wanted > changes->scans_begun;
}

void changed_origins_begin_scan(struct changed_origins *changes)
{
	LOCK_SCOPE(&changes->lock);

	changes->scans_begun++;
}

void changed_origins_end_scan(struct changed_origins *changes)
{
	LOCK_SCOPE(&changes->lock);

	changes->scans_ended += changes->scans_ended < changes->scans_begun;
	pthread_cond_broadcast(&changes->scan_ended);
}

void changed_origins_stop(struct changed_origins *changes)
{
	LOCK_SCOPE(&changes->lock);

	changes->scans_ended = UINT64_MAX;
	pthread_cond_broadcast(&changes->scan_ended);
}
