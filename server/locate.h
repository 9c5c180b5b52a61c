/* Finds the file for a build id, the way that every route must: a miss is final only when it can
 * be. */
#pragma once

#include "indexer/index/origins.h"
#include "server/server.h"

/*
 * ERR_NOT_FOUND, which clients remember, only after the first scan; during it a miss waits, or is
 * ERR_BUSY. Unless `may_block`, fails with ERR_WOULD_BLOCK where it would have to wait.
 */
MUST_CHECK bool locate(struct server *server, const struct build_id *id, enum role role,
		       bool may_block, struct origin *origin, struct error *err);
