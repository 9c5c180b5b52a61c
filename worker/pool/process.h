/* Starting and ending one worker process. */
#pragma once

#include <sys/types.h>

#include "worker/channel.h"

struct process {
	pid_t pid; /* 0: not running */
	struct channel channel;
};

/* Runs this program again as a worker, in a process group of its own, out of reach of Ctrl-C. */
MUST_CHECK bool process_start(struct process *process, struct error *err);

/* Kills it; if `gently`, only after a chance to exit by itself. Returns its wait status. */
int process_end(struct process *process, bool gently);

/*
 * Fills `err` with how a worker that had this wait status died. Only ERR_CRASHED and ERR_LIMIT can
 * be the fault of its input.
 */
void process_explain_death(int status, struct error *err);
