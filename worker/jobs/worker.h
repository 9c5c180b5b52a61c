/* The inside of a worker process: it confines itself, then runs one job after another. */
#pragma once

#include "worker/channel.h"
#include "worker/jobs/open_files.h"

#define WORKER_ARGUMENT "--worker"

enum {
	WORKER_FD = 3
};

struct worker {
	struct channel channel;
	struct workspace workspace;
	struct buffer result;   /* the body of the job's last message */
	struct open_files open; /* the files that queries have opened */
};

/* A job may take the parts of its message. */
typedef bool job_handler(struct worker *worker, struct message *job, struct error *err);

/* Returns the exit status. */
int worker_main(void);
