/* Getting one file from upstream, once for all who ask for it at the same time. Thread-safe. */
#pragma once

#include "server/federation/remote_file.h"
#include "server/federation/upstreams.h"

struct fetcher;

/* It borrows `upstreams`. */
MUST_CHECK bool fetcher_new(struct server *server, const struct upstreams *upstreams,
			    struct fetcher **out, struct error *err);
void fetcher_free(struct fetcher *fetcher);

/*
 * Downloads, checks and stores the file. `contents`, unless it is NULL, gets the download, whose
 * descriptor the caller owns. ERR_NOT_FOUND if no server has it, and ERR_BUSY if one has failed, or
 * none has sent a byte for --upstream-timeout.
 */
MUST_CHECK bool fetcher_get(struct fetcher *fetcher, const struct remote_name *name,
			    const struct relay *relay, struct origin *origin,
			    struct region *contents, struct error *err);
