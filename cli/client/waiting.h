/* The time until a server answers: the pauses between tries, and what a terminal shows meanwhile.
 */
#pragma once

#include "cli/client/exchange.h"

/* Its pointers are borrowed. */
struct waiting {
	const char *server, *private_headers;
	const char *label; /* of a download; or NULL */
	bool is_shown, release_is_given;
	char release[128];    /* of the kernel that the server is thought to need; or empty */
	char reason[128];     /* as the server last gave it */
	uint64_t done, total; /* of that kernel's fetch */
	double started, last_progress, next_poll, next_draw;
};

/* `release` and `label` may be NULL. */
struct waiting waiting_for(const char *server, const char *private_headers, const char *release,
			   const char *label);

/* Removes the bar. */
void waiting_fini(struct waiting *waiting);

/* An exchange's tick, whose context is a struct waiting. */
void waiting_tick(void *context, uint64_t received, uint64_t expected);

/* Sleeps for `seconds`. False, at once, if that would be over `patience` with no progress. */
bool waiting_pause(struct waiting *waiting, uint64_t seconds, uint64_t patience,
		   const char *reason);
