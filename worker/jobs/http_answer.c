#include "worker/jobs/http_answer.h"

#include <sys/param.h>

#include "worker/jobs/content_range.h"
#include "worker/jobs/download_body.h"

static uint64_t number_of(const struct http_get *get, CURLINFO what)
{
	curl_off_t value = 0;

	curl_easy_getinfo(get->easy, what, &value);
	return (uint64_t)MAX(value, 0);
}

static void read_facts(const struct http_get *get, struct download *download)
{
	const char *etag = http_get_header(get, "ETag");
	struct validators *validators = &download->validators;
	long status = 0;

	curl_easy_getinfo(get->easy, CURLINFO_RESPONSE_CODE, &status);
	*download = (struct download){ .status = (unsigned)status,
				       .retry_after = number_of(get, CURLINFO_RETRY_AFTER) };
	validators->modified = (int64_t)number_of(get, CURLINFO_FILETIME_T);
	if (strlen(etag) < sizeof validators->etag)
		TEXT_SET(validators->etag, etag);
}

static bool read_whole(const struct http_get *get, const struct download_job *job,
		       struct http_answer *answer, struct download *download, struct error *err)
{
	if (!job->decode || !*http_get_header(get, "Content-Encoding"))
		download->total_size = number_of(get, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
	*answer = (struct http_answer){ ANSWER_WITH_FILE, 0, UINT64_MAX, download->total_size };
	return download_check_size(job, download->total_size, err);
}

/* One that stops short of the Range is taken, for the caller to go on from; and then it fails. */
static bool read_part(const struct http_get *get, const struct download_job *job,
		      struct http_answer *answer, struct download *download, struct error *err)
{
	struct content_range range;

	if (!content_range_parse(http_get_header(get, "Content-Range"), &range) || !range.end ||
	    !download_is_ranged(job) || range.start != job->offset)
		return fail(err, ERR_BUSY, "the server sent another range than was asked for");

	uint64_t length = number_of(get, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
	if (length && length != range.end - range.start)
		return fail(err, ERR_BUSY, "the answer's length is not that of its Content-Range");
	download->total_size = range.total;
	*answer = (struct http_answer){ ANSWER_WITH_FILE, range.start, range.end,
					job->size ? range.end : MAX(range.end, range.total) };
	return download_check_size(job, MAX(range.end, range.total), err);
}

static bool read_unsatisfiable(const struct http_get *get, const struct download_job *job,
			       struct http_answer *answer, struct download *download,
			       struct error *err)
{
	struct content_range range;

	if (content_range_parse(http_get_header(get, "Content-Range"), &range))
		download->total_size = range.total;
	answer->kind = ANSWER_WITHOUT_FILE;
	return (job->offset && !job->size && download->total_size == job->offset) ||
	       fail(err, ERR_BUSY, "the remote file ends before the range that was asked for");
}

static bool read_unmodified(const struct download_job *job, struct http_answer *answer,
			    struct download *download, struct error *err)
{
	struct validators *validators = &download->validators;

	if (!*validators->etag)
		memcpy(validators->etag, job->unless.etag, sizeof validators->etag);
	validators->modified = validators->modified ?: job->unless.modified;
	answer->kind = ANSWER_WITHOUT_FILE;
	return *job->unless.etag || job->unless.modified ||
	       fail(err, ERR_BUSY, "the server answered 304 to a request with no condition");
}

static bool read_status(const struct http_get *get, const struct download_job *job,
			struct http_answer *answer, struct download *download, struct error *err)
{
	unsigned status = download->status;

	if (job->takes_refusal && (status >= 400 || status == 202))
		return read_whole(get, job, answer, download, err);
	switch (status) {
	case 200:
	case 203:
		return read_whole(get, job, answer, download, err);
	case 206:
		return read_part(get, job, answer, download, err);
	case 304:
		return read_unmodified(job, answer, download, err);
	case 416:
		return read_unsatisfiable(get, job, answer, download, err);
	case 301:
	case 302:
	case 303:
	case 307:
	case 308:
		answer->kind = ANSWER_REDIRECT;
		return true;
	default:
		return fail(err, status == 404 || status == 410 ? ERR_NOT_FOUND : ERR_BUSY,
			    "the server answered with status %u", status);
	}
}

struct http_answer http_answer_read(const struct http_get *get, const struct download_job *job,
				    struct download *download, struct error *err)
{
	struct http_answer answer = { 0 };

	read_facts(get, download);
	if (!read_status(get, job, &answer, download, err))
		answer.kind = ANSWER_REFUSED;
	return answer;
}
