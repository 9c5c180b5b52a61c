/*
 * A file that came from upstream. It is in no index: a small entry in the store says what it is, so
 * that it is bounded and evicted like the file itself, and a --passive server can write it too.
 */
#pragma once

#include "indexer/index/origins.h"
#include "server/federation/transfer.h"

/* What such a file has as origin.package. */
static inline int64_t remote_package_of(enum remote_kind kind)
{
	return -1 - (int64_t)kind;
}

/* What to ask upstream for, to get such a file again. */
struct remote_name remote_name_of(const struct origin *origin);

/* Names the file's record in the store. */
struct store_key remote_key_of(const struct remote_name *name);

/*
 * Has a sandboxed worker check that the download is the file asked for, then relocates, stores and
 * records it. `is_stored` tells whether the store had room.
 */
MUST_CHECK bool remote_file_adopt(struct server *server, const struct remote_name *name,
				  const struct transfer *download, struct origin *origin,
				  bool *is_stored, struct error *err);

/* ERR_NOT_FOUND unless the file has been adopted, and its record is still in the store. */
MUST_CHECK bool remote_file_recall(struct server *server, const struct remote_name *name,
				   struct origin *origin, struct error *err);
