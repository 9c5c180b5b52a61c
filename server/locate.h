/*
 * Finds the file for a build id, the way that every route must: a miss is final only when it can
 * be. It looks in the index, then in the packages that list the id but wait to be scanned, and then
 * upstream.
 */
#pragma once

#include "indexer/index/file_pair.h"
#include "server/http/request.h"

/*
 * ERR_NOT_FOUND, which clients remember, only after the first scan; during it a miss waits, or is
 * ERR_BUSY. Unless `may_block`, fails with ERR_WOULD_BLOCK where it would have to wait.
 */
MUST_CHECK bool locate(struct server *server, const struct build_id *id, enum role role,
		       bool may_block, struct origin *origin, struct error *err);

/* As locate(), but it never asks upstream. */
MUST_CHECK bool locate_local(struct server *server, const struct build_id *id, enum role role,
			     bool may_block, struct origin *origin, struct error *err);

/* As locate(), for a route that other servers ask, so that it can be part of a loop. */
MUST_CHECK bool locate_for(const struct request *request, const struct build_id *id, enum role role,
			   struct origin *origin, struct error *err);

/* Finds at least one of the pair, as locate() would. It blocks. */
MUST_CHECK bool locate_pair(struct server *server, const struct build_id *id,
			    struct file_pair *pair, struct error *err);
