/* The job that downloads one file with libdebuginfod, and looks at none of its bytes. */
#pragma once

#include "indexer/origin.h"
#include "worker/jobs/worker.h"

/* The body is the URLs. The result is the URL that won, a NUL, and its X-DEBUGINFOD headers. */
job_handler run_transfer_job;

enum {
	ASK_GO_ON =
		FIRST_JOB_MESSAGE, /* a uint8_t: more bytes have come; the answer is a uint8_t */
	TELL_DOWNLOADED,           /* the file's descriptor */
};

#define TRANSFER_TIMED_OUT "no upstream server answered within --upstream-timeout"

/* The headers that go upstream. */
struct relay {
	char user_agent[512];
	char forwarded_for[1024]; /* empty for a question of our own */
};

struct transfer_job {
	struct remote_name name;
	struct relay relay;
	struct path cache;
	uint64_t size_limit;
};
