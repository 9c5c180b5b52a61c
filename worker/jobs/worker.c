#include "worker/jobs/worker.h"

#include <locale.h>
#include <math.h>
#include <poll.h>
#include <sys/prctl.h>

#include "base/log.h"
#include "inspector/explain/capstone_library.h"
#include "worker/jobs/sandbox.h"
#include "worker/jobs/shortage.h"

const char code_anchor;

/*
 * A job stuck in a loop must not outlive the server. PR_SET_PDEATHSIG is no use here: it fires when
 * the thread that started us ends.
 */
static void *exit_with_server(void *unused)
{
	while (poll(&(struct pollfd){ .fd = WORKER_FD }, 1, -1) <= 0)
		continue;
	_exit(EXIT_FAILURE);
}

static bool ask_for_scratch(void *channel, int *fd, struct error *err)
{
	SCOPED(message_fini) struct message answer = MESSAGE_NONE;

	if (!channel_ask(channel, ASK_SCRATCH, NO_BYTES, NO_BYTES, &answer, err))
		return false;
	*fd = TAKE_FD(answer.fd);
	return *fd >= 0 || fail(err, ERR_SHORTAGE, "the worker has too many open files");
}

static bool set_up(struct worker *worker, struct error *err)
{
	SCOPED(message_fini) struct message message = MESSAGE_NONE;
	struct worker_setup setup;
	pthread_t watcher;

	prctl(PR_SET_NAME, "relinfod-worker");
	/* libarchive drops names that it cannot express in the locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	/* Times in a zip are local, and the sandbox lets no zone's file be opened. */
	tzset();
	if (!channel_receive(&worker->channel, &message, err) ||
	    !message_head(&message, &setup, sizeof setup, err))
		return false;
	shortage_watch(setup.memory);
	worker->workspace =
		(struct workspace){ setup.limits,
				    { .create = ask_for_scratch, .context = &worker->channel },
				    setup.memory };
	log_setup(LOG_INFO, setup.log_json ? LOG_AS_JSON : LOG_AS_TEXT);
	if (pthread_create(&watcher, NULL, exit_with_server, NULL) == 0)
		pthread_detach(watcher);
	/* If this fails, each answer that needed it says why. */
	if (setup.disassembles)
		capstone_load(err);
	sandbox_enter(&setup);
	return true;
}

static bool run_job(struct worker *worker, struct message *job, struct error *err)
{
	code_reference handler;
	struct error cause;

	if (!channel_receive(&worker->channel, job, err) ||
	    !message_head(job, &handler, sizeof handler, err) ||
	    !channel_receive(&worker->channel, job, err))
		return false;

	bool done = CODE_RESOLVE(job_handler *, handler)(worker, job, &cause) &&
		    buffer_check(&worker->result, &cause);
	/* The job's own account of a shortage also says what it was doing. */
	if (done || !error_is_shortage(&cause))
		done = shortage_check(&cause) && done;

	struct bytes result = worker->result.failed ? NO_BYTES : buffer_bytes(&worker->result);

	message_fini(job);
	done = done ? channel_send(&worker->channel, JOB_DONE, NO_BYTES, result, -1, err)
		    : channel_send_error(&worker->channel, JOB_FAILED, &cause, result, err);
	buffer_fini(&worker->result);
	open_files_trim(&worker->open);
	return done;
}

int worker_main(void)
{
	struct worker worker = { .channel = {
					 .fd = WORKER_FD, .stop_fd = -1, .deadline = INFINITY } };
	SCOPED(message_fini) struct message job = MESSAGE_NONE;
	struct error err;

	shortage_watch(UINT64_MAX);
	if (set_up(&worker, &err))
		while (run_job(&worker, &job, &err))
			continue;
	open_files_fini(&worker.open);
	if (worker.channel.closed)
		return EXIT_SUCCESS;
	log_line(LOG_ERROR, "worker: %s", err.message);
	return EXIT_FAILURE;
}
