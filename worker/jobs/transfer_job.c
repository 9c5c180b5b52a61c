#include "worker/jobs/transfer_job.h"

#include <elfutils/debuginfod.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"

#define ASK_SECONDS 0.1

struct progress {
	struct channel *channel;
	uint64_t size_limit;
	uint64_t bytes_reported;
	double asked;
	struct error stop; /* why we stopped the transfer, if we did */
};

static bool may_go_on(struct progress *progress, uint64_t bytes)
{
	SCOPED(message_fini) struct message answer = MESSAGE_NONE;
	uint8_t advanced = bytes > progress->bytes_reported, yes;
	struct error *stop = &progress->stop;

	if (bytes > progress->size_limit)
		return fail(stop, ERR_LIMIT, "the upstream file is larger than %s",
			    text_of_size(progress->size_limit).text);
	if (clock_now() < progress->asked + ASK_SECONDS)
		return true;
	progress->asked = clock_now();
	progress->bytes_reported = bytes;
	return channel_ask(progress->channel, ASK_GO_ON, BYTES_OF(advanced), NO_BYTES, &answer,
			   stop) &&
	       message_head(&answer, &yes, sizeof yes, stop) &&
	       (yes || fail(stop, ERR_BUSY, TRANSFER_TIMED_OUT));
}

/* Until a server has begun to answer, there is no URL, and `done` counts turns of a loop. */
static int on_progress(debuginfod_client *client, long done, long total)
{
	return !may_go_on(debuginfod_get_user_data(client),
			  debuginfod_get_url(client) && done > 0 ? (uint64_t)done : 0);
}

static bool add_header(debuginfod_client *client, const char *name, const char *value)
{
	AUTO_BUFFER struct buffer line = { 0 };

	buffer_printf(&line, "%s: %s", name, value);
	return !*value ||
	       (!line.failed && debuginfod_add_http_header(client, buffer_text(&line)) == 0);
}

static bool configure(debuginfod_client *client, const struct transfer_job *job, const char *urls,
		      struct error *err)
{
	return (setenv(DEBUGINFOD_URLS_ENV_VAR, urls, true) == 0 &&
		setenv(DEBUGINFOD_CACHE_PATH_ENV_VAR, job->cache.text, true) == 0 &&
		setenv(DEBUGINFOD_RETRY_LIMIT_ENV_VAR, "0", false) == 0 &&
		add_header(client, "User-Agent", job->relay.user_agent) &&
		add_header(client, "X-Forwarded-For", job->relay.forwarded_for)) ||
	       fail_no_memory(err);
}

/* A descriptor, or a negative errno. */
static int find(debuginfod_client *client, const struct remote_name *name)
{
	const struct build_id *id = &name->id;

	if (name->kind == REMOTE_SOURCE)
		return debuginfod_find_source(client, id->data, id->size, name->source.text, NULL);
	return (name->kind == REMOTE_DEBUGINFO
			? debuginfod_find_debuginfo
			: debuginfod_find_executable)(client, id->data, id->size, NULL);
}

/*
 * libdebuginfod turns every HTTP error into ENOENT. Only its log, which quotes libcurl, tells a
 * server in trouble from one that lacks the file. Returns the status of such a server, or 0.
 */
static unsigned long find_trouble(int log)
{
	static const char phrase[] = "returned error: ";
	char text[64 << 10];
	ssize_t size = pread(log, text, sizeof text - 1, 0);

	text[MAX(size, 0)] = 0;
	for (const char *at = text; (at = strstr(at, phrase));) {
		unsigned long status = strtoul(at += strlen(phrase), NULL, 10);

		if (status >= 500 || status == 429)
			return status;
	}
	return 0;
}

static bool explain_failure(int code, int log, struct error *err)
{
	unsigned long trouble = find_trouble(log);

	if (trouble)
		return fail(err, ERR_BUSY, "an upstream server answered with status %lu", trouble);
	if (code == ENOENT)
		return fail(err, ERR_NOT_FOUND, "no upstream server has it");
	if (code == EFBIG)
		return fail(err, ERR_LIMIT, "the upstream file is larger than DEBUGINFOD_MAXSIZE");
	return fail(err, ERR_BUSY, "cannot ask upstream: %s", strerrordesc_np(code));
}

/* One for the life of the worker, as it keeps connections open from one job to the next. */
static debuginfod_client *shared_client(void)
{
	static debuginfod_client *client;

	if (!client)
		client = debuginfod_begin();
	return client;
}

bool run_transfer_job(struct worker *worker, struct message *message, struct error *err)
{
	debuginfod_client *client = shared_client();
	AUTO_CLOSE int log = memfd_create("log", MFD_CLOEXEC);
	struct transfer_job job;

	if (!client)
		return fail_no_memory(err);
	if (!message_head(message, &job, sizeof job, err))
		return false;

	struct progress progress = { .channel = &worker->channel, .size_limit = job.size_limit };
	if (!may_go_on(&progress, 0)) {
		*err = progress.stop;
		return false;
	}
	if (!configure(client, &job, buffer_text(&message->body), err))
		return false;
	debuginfod_set_user_data(client, &progress);
	debuginfod_set_progressfn(client, on_progress);
	debuginfod_set_verbose_fd(client, log);

	AUTO_CLOSE int fd = find(client, &job.name);
	if (progress.stop.kind != ERR_NONE) {
		*err = progress.stop;
		return false;
	}
	if (fd < 0)
		return explain_failure(-fd, log, err);

	const char *url = debuginfod_get_url(client), *headers = debuginfod_get_headers(client);
	buffer_printf(&worker->result, "%s%c%s", url ? url : "", 0, headers ? headers : "");
	return channel_send(&worker->channel, TELL_DOWNLOADED, NO_BYTES, NO_BYTES, fd, err);
}
