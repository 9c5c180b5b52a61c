/*
 * Packages that list their build ids up front. A scan reads all such lists before it unpacks
 * anything, and a request for a listed id then has its package taken in ahead of the others.
 */
#pragma once

#include "indexer/index/declared_ids.h"
#include "server/server.h"

/* Has a worker read the package's list, and records it. A package without one is left alone. */
void listed_announce(struct server *server, const char *path, struct stamp stamp);

/* Takes the package in now, or waits for the thread that is doing so. */
MUST_CHECK bool listed_take_in(struct server *server, const struct announcement *package,
			       struct error *err);
