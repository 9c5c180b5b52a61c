#include "worker/jobs/download_body.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"

#define REPORT_BYTES MIB

bool download_check_size(const struct download_job *job, uint64_t size, struct error *err)
{
	return size <= job->size_limit || fail(err, ERR_LIMIT, "the remote file is larger than %s",
					       text_of_size(job->size_limit).text);
}

bool download_body_write(struct download_body *body, struct bytes bytes, struct error *err)
{
	const struct download_job *job = body->job;
	uint64_t start = body->position, *end = &body->progress.end;

	body->position += bytes.size;
	body->progress.received += bytes.size;
	if (!download_check_size(job, body->position, err))
		return false;

	uint64_t stop = job->size ? MIN(body->position, job->offset + job->size) : body->position;
	while (*end < stop) {
		ssize_t written = TEMP_FAILURE_RETRY(
			pwrite(body->fd, bytes.data + (*end - start), stop - *end, (off_t)*end));

		if (written <= 0)
			return fail_errno(err, "cannot write a download");
		*end += (uint64_t)written;
	}
	return download_body_report(body, err);
}

bool download_body_report(struct download_body *body, struct error *err)
{
	SCOPED(message_fini) struct message answer = MESSAGE_NONE;
	double now = clock_now();

	if (body->progress.received - body->reported < REPORT_BYTES &&
	    now < body->reported_at + REPORT_SECONDS)
		return true;
	if (!channel_ask(body->channel, ASK_TO_CONTINUE, BYTES_OF(body->progress), NO_BYTES,
			 &answer, err))
		return false;
	body->reported = body->progress.received;
	body->reported_at = clock_now();
	body->seconds_held += body->reported_at - now;
	return true;
}

bool download_body_is_full(const struct download_body *body)
{
	return body->job->size && body->progress.end == body->job->offset + body->job->size;
}

bool download_body_check(const struct download_body *body, uint64_t due, struct error *err)
{
	due = MAX(due, body->job->offset + body->job->size);
	return download_body_is_full(body) || body->position >= due ||
	       fail(err, ERR_BUSY, "the answer ends at byte %" PRIu64 ", before byte %" PRIu64,
		    body->position, due);
}

double download_body_clock(const struct download_body *body)
{
	return clock_now() - body->seconds_held;
}
