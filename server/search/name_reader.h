/*
 * Has a background worker list the names in one file after another. The store is only looked at:
 * nothing is added to it, and nothing counts as used.
 */
#pragma once

#include "indexer/index/origins.h"
#include "server/server.h"

struct name_reader {
	struct server *server;
	ARRAY(struct extracted) extracted; /* what came out of a package along with the last file */
};

void name_reader_fini(struct name_reader *reader);

/* Replaces `records` with those of names_collect(). Files are cheapest in their packages' order. */
MUST_CHECK bool name_reader_read(struct name_reader *reader, const struct origin *origin,
				 struct buffer *records, struct error *err);
