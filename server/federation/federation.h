/*
 * Asking the servers in DEBUGINFOD_URLS for what we lack. With none, server->federation is NULL,
 * and nothing is ever found. A failure is ERR_NOT_FOUND only if no server has the file, or the
 * request may not be passed on; one that is down or silent gives ERR_BUSY.
 */
#pragma once

#include "base/json.h"
#include "indexer/index/origins.h"
#include "server/http/request.h"

MUST_CHECK bool federation_new(struct server *server, struct federation **out, struct error *err);
void federation_free(struct federation *federation);

/* Such an origin is in no index. Its `path` and `name` are what upstream said, not local files. */
static inline bool origin_is_upstream(const struct origin *origin)
{
	return origin->package < 0;
}

/* Whether this very server has passed the request on, and it has come back. */
bool federation_is_loop(const struct request *request);

/*
 * `asker` is NULL for a question of our own. Unless `may_block`, fails with ERR_WOULD_BLOCK if the
 * file has not come from upstream before.
 */
MUST_CHECK bool federation_find(struct server *server, const struct request *asker,
				const struct build_id *id, enum role role, bool may_block,
				struct origin *origin, struct error *err);

/* The same for a source, whose `path` is absolute. */
MUST_CHECK bool federation_find_source(const struct request *request, const struct build_id *id,
				       const char *path, struct origin *origin, struct error *err);

/* Gets an upstream origin's bytes again. The caller owns the descriptor. It blocks. */
MUST_CHECK bool federation_open(struct server *server, const struct origin *origin,
				struct region *contents, struct error *err);

/* Appends the upstream servers' /metadata results. Returns whether they are all. It blocks. */
bool federation_search(const struct request *request, const char *key, const char *value,
		       cJSON *results);
