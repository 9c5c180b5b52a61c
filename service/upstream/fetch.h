/* Getting one file from upstream, once for all who ask for it at the same time. Thread-safe. */
#pragma once

#include "service/upstream/remote_file.h"
#include "service/upstream/upstreams.h"

struct fetcher;

/* It borrows `upstreams`. */
MUST_CHECK bool fetcher_new(const struct upstream_context *upstream,
			    const struct upstreams *upstreams, struct fetcher **out,
			    struct error *err);
void fetcher_free(struct fetcher *fetcher);

/*
 * Downloads, checks and stores the file. `contents`, unless it is NULL, gets the download, whose
 * descriptor the caller owns. ERR_NOT_FOUND if no server has it, and ERR_BUSY if one has failed, or
 * none has sent a byte for --upstream-timeout.
 */
MUST_CHECK bool fetcher_get(struct fetcher *fetcher, const struct remote_name *name,
			    const struct relay *relay, struct located_file *located,
			    struct region *contents, struct error *err);
