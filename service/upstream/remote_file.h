/*
 * A file that came from upstream. It is in no index: a small entry in the store says what it is, so
 * that it is bounded and evicted like the file itself, and a --passive server can write it too.
 */
#pragma once

#include "service/upstream/transfer.h"

/* Names the file's record in the store. */
struct store_key remote_key_of(const struct remote_name *name);

/*
 * Has a sandboxed worker check that the download is the file asked for, then relocates, stores and
 * records it. `is_stored` tells whether the store had room.
 */
MUST_CHECK bool remote_file_adopt(const struct upstream_context *upstream,
				  const struct remote_name *name, const struct transfer *download,
				  struct located_file *located, bool *is_stored, struct error *err);

/*
 * ERR_NOT_FOUND unless the file has been adopted, and its record is still in the store; or
 * ERR_WOULD_BLOCK, as store_open().
 */
MUST_CHECK bool remote_file_recall(const struct upstream_context *upstream,
				   const struct remote_name *name, bool may_block,
				   struct located_file *located, struct error *err);
