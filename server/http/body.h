/* Receives a request's body: into memory, or into an unnamed file. */
#pragma once

#include <stdatomic.h>

#include "server/http/request.h"

/* A refused body up to this size is read and dropped, and its connection stays open. */
enum {
	UNWANTED_BODY_MAX = 16 << 20
};

struct body_receiver {
	atomic_uint_fast64_t *under_way; /* bytes of all requests' bodies; borrowed */
	uint64_t counted;                /* our part of those */
	uint64_t received;
	double drop_until; /* by clock_now(); 0 until a part is dropped */
};

/* Refuses a body that is announced to be too large, before it is sent. */
MUST_CHECK bool body_expect(struct request *request, uint64_t size, struct error *err);

MUST_CHECK bool body_take(struct body_receiver *receiver, struct request *request,
			  struct bytes part, struct error *err);

/* Whether to call body_spill() before the next body_take(). */
bool body_is_full(const struct request *request);

/* Moves what is in memory to the end of body_fd, which it creates. It blocks. */
MUST_CHECK bool body_spill(struct request *request, struct error *err);

/* If any of the body is in body_fd, moves the rest there, and sets *out to it. It blocks. */
MUST_CHECK bool body_find_spilled(struct request *request, struct region *out, struct error *err);

/*
 * Drops a part of a refused request's body. libmicrohttpd can only reply at the end of one, so this
 * is false when we have waited long enough, and the connection is to be closed instead.
 */
bool body_drop(struct body_receiver *receiver);

void body_receiver_fini(struct body_receiver *receiver);
