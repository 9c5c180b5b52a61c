/* What the server and a downloading worker say to each other. worker/pool/download.h explains. */
#pragma once

#include "base/file.h"
#include "worker/protocol.h"

/* What an earlier answer said of the file. Empty and 0: nothing. Plain data. */
struct validators {
	char etag[256];
	int64_t modified;
};

/* Set whether or not the download succeeds. */
struct download {
	unsigned status;   /* HTTP's, or 0 if there was no answer; 200 for a file:// that exists */
	uint64_t end;      /* all from `offset` up to here is written */
	uint64_t received; /* bytes of body that came, those passed over too */
	uint64_t retry_after; /* seconds; or 0 */
	struct validators validators;
	uint64_t total_size; /* of the remote file, if the answer told; or 0 */
	size_t chosen;       /* whose answer this is: 0 for `url`, 1 for the first alternative */
	struct path url;     /* where its redirects led, without credentials */
};

/*
 * The body is strings that each end in a NUL: the credentials, the headers, the private headers,
 * and the URLs. The result is a struct download, and then the answer's headers, one on each line.
 */
struct download_job {
	struct validators unless;
	uint64_t offset, size, size_limit;
	double stall_seconds;
	uint64_t decode, is_post, takes_refusal;
};

enum {
	ASK_TO_CONTINUE = FIRST_JOB_MESSAGE, /* a struct download_progress */
};

struct download_progress {
	uint64_t end, received;
};
