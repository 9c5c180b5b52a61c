/* Gets any variant of any member: from the store, or by having a worker make it. */
#pragma once

#include "indexer/index/origins.h"
#include "server/server.h"

enum supply_need {
	NEED_ZSTD_OR_PLAIN,
	NEED_PLAIN_OR_ZSTD, /* a file that is asked for like this again gets a plain copy */
	NEED_PLAIN,
};

/* The key that supply_get() uses, which is the same for views with the same bytes. */
struct store_key supply_key(const struct origin *origin, const struct variant *variant);

/* Whether to prepare a file of `size` bytes that nobody has asked for. */
bool supply_has_spare_room(struct server *server, uint64_t size, enum admission admission);

/*
 * The caller owns `out`, which is good even if the store had no room for it. Unless `may_block`,
 * fails with ERR_WOULD_BLOCK where it would have to wait.
 */
MUST_CHECK bool supply_get(struct server *server, const struct origin *origin,
			   const struct variant *variant, enum supply_need need, bool may_block,
			   struct stored *out, struct error *err);
