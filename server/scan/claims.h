/*
 * The files being taken in right now, so that the scan and requests never read one twice at once.
 */
#pragma once

#include <stdbool.h>
#include <sys/queue.h>

#include "base/cleanup.h"

struct claim {
	struct claims *claims; /* NULL once released */
	const char *path;      /* borrowed */
	bool is_urgent;
	LIST_ENTRY(claim) link;
};

struct claims {
	unsigned urgent_limit;

	pthread_mutex_t lock; /* guards all below */
	pthread_cond_t released;
	LIST_HEAD(, claim) held;
	unsigned urgent_count;
};

struct claims claims_with_limit(unsigned urgent_limit);

/*
 * Takes the claim on `path`; an urgent one first waits until fewer than `urgent_limit` are held. If
 * another thread has it, this waits for its release and returns false, without the claim.
 */
bool claim_init(struct claim *claim, struct claims *claims, const char *path, bool is_urgent);
void claim_fini(struct claim *claim);
