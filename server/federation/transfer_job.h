/* The worker's side of a transfer. */
#pragma once

#include "server/federation/transfer.h"
#include "server/workers/worker.h"

/* The head is a struct transfer_job and the body is the URLs. The result is transfer.report. */
job_handler run_transfer_job;

enum {
	ASK_GO_ON =
		FIRST_JOB_MESSAGE, /* a uint8_t: more bytes have come; the answer is a uint8_t */
	TELL_DOWNLOADED,           /* the file's descriptor */
};

struct transfer_job {
	struct remote_name name;
	struct relay relay;
	struct path cache;
	uint64_t size_limit;
};
