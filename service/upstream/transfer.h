/*
 * One download by libdebuginfod, in a LANE_UPSTREAM worker, which looks at none of the bytes. Each
 * download has a cache folder of its own, which is removed when it ends: so libdebuginfod neither
 * keeps files outside the store's bound, nor remembers a failure.
 */
#pragma once

#include "service/upstream/context.h"
#include "service/upstream/relay.h"

struct transfer_request {
	const char *urls; /* as in DEBUGINFOD_URLS; the first to have the file wins */
	const struct remote_name *name;
	const struct relay *relay;
	uint64_t size_limit;
	/* Asked at the start and then at least each second. `advanced`: more bytes have come. */
	bool (*go_on)(void *context, bool advanced);
	void *context;
};

struct transfer {
	int fd; /* owned; of a file with no name */
	uint64_t size;
	int64_t mtime;
	struct buffer report; /* the URL that answered, a NUL, and its X-DEBUGINFOD headers */
};

#define TRANSFER_NONE ((struct transfer){ .fd = -1 })

void transfer_fini(struct transfer *transfer);

/* ERR_NOT_FOUND if the servers lack the file; ERR_BUSY if one failed or `go_on` said no. */
MUST_CHECK bool transfer_run(const struct upstream_context *upstream,
			     const struct transfer_request *request, struct transfer *out,
			     struct error *err);

static inline const char *transfer_url(const struct transfer *transfer)
{
	return buffer_text(&transfer->report);
}

/* Empty if the answer had no such header. */
struct path transfer_header(const struct transfer *transfer, const char *name);

/* Removes the cache folders of servers that were killed. Call it before the first transfer. */
void transfer_remove_leftovers(const struct upstream_context *upstream);
