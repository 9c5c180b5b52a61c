/* One download from upstream into a file with no name, within the limits of client_config.h. */
#pragma once

#include "service/upstream/context.h"
#include "service/upstream/relay.h"
#include "worker/pool/download.h"

#define TRANSFER_TIMED_OUT "no upstream server answered within --upstream-timeout"

struct transfer_request {
	struct bytes urls; /* each ends in a NUL; the first to have the file wins */
	const struct relay *relay;
	uint64_t size_limit;
	/* Asked at the start and then at least each second. `advanced`: more bytes have come. */
	bool (*go_on)(void *context, bool advanced);
	void *context;
	bool is_post, takes_refusal; /* as in struct download_request */
};

struct transfer {
	int fd;               /* owned */
	uint64_t retry_after; /* the seconds that a 429 asks for; else 0 */
	unsigned status;      /* HTTP's, or 0 */
	uint64_t size;
	int64_t mtime;
	struct buffer headers; /* for download_header() */
	bool has_sender;       /* a server offered the file, even if that then failed */
	size_t sender;         /* its place among the URLs */
};

#define TRANSFER_NONE ((struct transfer){ .fd = -1 })

void transfer_fini(struct transfer *transfer);

/*
 * Replaces `out`. ERR_NOT_FOUND if all the servers say that they lack the file; ERR_BUSY if one
 * failed or `go_on` said no.
 */
MUST_CHECK bool transfer_run(const struct upstream_context *upstream,
			     const struct transfer_request *request, struct transfer *out,
			     struct error *err);

/* Waits out its `retry_after`. False, at once, if that would end after `deadline`. */
bool transfer_await_retry(const struct upstream_context *upstream, const struct transfer *refused,
			  double deadline);
