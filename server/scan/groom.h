/* Forgets the scanned files that have been deleted or changed. */
#pragma once

#include "server/server.h"

struct int64_array {
	ARRAY_FIELDS(int64_t);
};

/* Checks every package; with -r, against the include and exclude patterns too. */
void groom_all(struct server *server);

/* For -G: groom_all(), and then gives the space that is free in the index back. */
void groom_and_compact(struct server *server);

/* Checks all but `seen`, int64_t package ids, which it sorts. Returns how many were gone. */
uint64_t groom_unseen(struct server *server, struct int64_array *seen);
