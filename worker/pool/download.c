#include "worker/pool/download.h"

#include <strings.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"
#include "worker/jobs/download_job.h"

struct conversation {
	const struct download_request *request;
	struct download *download;
	uint64_t job_time;
	uint64_t received_before; /* by a worker that died */
};

/* A worker's word for how far it has written, kept within what was asked for. */
static uint64_t plausible_end(const struct download_request *request, uint64_t end)
{
	end = MIN(end, request->size ? request->offset + request->size : UINT64_MAX);
	return MAX(MIN(end, request->size_limit), request->offset);
}

static bool on_progress(void *context, struct channel *channel, struct message *message,
			struct error *err)
{
	const struct conversation *conversation = context;
	const struct download_request *request = conversation->request;
	struct download *download = conversation->download;
	struct download_progress progress;

	if (!message_head(message, &progress, sizeof progress, err))
		return false;
	download->end = MAX(download->end, plausible_end(request, progress.end));
	download->received = conversation->received_before + progress.received;

	bool goes_on = !request->go_on || request->go_on(request->context, download->end);
	channel->deadline = clock_now() + (double)conversation->job_time;
	if (goes_on)
		return channel_send(channel, ANSWER, NO_BYTES, NO_BYTES, -1, err);
	return channel_send_error(channel, ANSWER_FAILED,
				  &(struct error){ ERR_BUSY, "the download was called off" },
				  NO_BYTES, err);
}

static bool on_retry(void *context)
{
	struct conversation *conversation = context;
	const struct download_request *request = conversation->request;

	conversation->received_before = conversation->download->received;
	return !request->writes_once || conversation->download->end == request->offset;
}

static void append_string(struct buffer *strings, const char *text)
{
	buffer_printf(strings, "%s%c", text ?: "", 0);
}

static bool take_result(const struct conversation *conversation, const struct buffer *result)
{
	const struct download_request *request = conversation->request;
	struct download *out = conversation->download;

	if (result->size < sizeof *out)
		return false;
	memcpy(out, result->data, sizeof *out);
	out->end = plausible_end(request, out->end);
	out->received += conversation->received_before;
	out->chosen = MIN(out->chosen, request->alternatives.count);
	out->url.text[sizeof out->url.text - 1] = 0;

	char *etag = out->validators.etag;
	etag[sizeof out->validators.etag - 1] = 0;
	etag[strcspn(etag, "\r\n")] = 0;
	if (request->answer_headers)
		buffer_append_text(request->answer_headers, buffer_text(result) + sizeof *out);
	return true;
}

bool download_run(const struct workers *workers, const struct download_request *request,
		  struct download *out, struct error *err)
{
	AUTO_BUFFER struct buffer strings = { 0 }, result = { 0 };
	struct conversation conversation = { request, out, workers->config.job_time };
	struct download_job head = { request->unless,     request->offset,        request->size,
				     request->size_limit, request->stall_seconds, request->decode,
				     request->is_post,    request->takes_refusal };

	*out = (struct download){ .end = request->offset };
	if (request->answer_headers)
		buffer_fini(request->answer_headers);
	if (!range_fits(request->offset, request->size, request->size_limit))
		return fail(err, ERR_LIMIT, "the range lies past the limit of %s",
			    text_of_size(request->size_limit).text);
	append_string(&strings, request->credentials);
	append_string(&strings, request->headers);
	append_string(&strings, request->private_headers);
	append_string(&strings, request->url);
	ARRAY_FOREACH(url, &request->alternatives)
		append_string(&strings, *url);
	if (!buffer_check(&strings, err))
		return false;

	struct job job = {
		.handler = run_download_job,
		.head = BYTES_OF(head),
		.body = buffer_bytes(&strings),
		.fd = request->fd,
		.on_message = on_progress,
		.on_retry = on_retry,
		.context = &conversation,
		.result = &result,
	};
	bool done = pool_run(workers->lanes[LANE_UPSTREAM], &job, err);

	if (take_result(&conversation, &result))
		return done &&
		       (!request->answer_headers || buffer_check(request->answer_headers, err));
	if (done)
		return fail(err, ERR_BUSY, "the worker gave no account of its download");
	/* The worker died or hung, which says nothing of the file. */
	err->kind = ERR_BUSY;
	return false;
}

struct path download_header(const struct buffer *answer_headers, const char *name)
{
	const char *line = buffer_text(answer_headers);
	struct path value = { "" };

	for (; *(line += strspn(line, "\n")); line += strcspn(line, "\n")) {
		if (strncasecmp(line, name, strlen(name)) != 0 || line[strlen(name)] != ':')
			continue;

		const char *start = line + strlen(name) + 1;
		text_copy(value.text, sizeof value.text, start, strcspn(start, "\r\n"));
	}
	return value;
}

/* Whether it is HOST or HOST:PORT, and not the start of a password with a bare slash in it. */
static bool is_host_and_port(const char *start, size_t length)
{
	const char *colon = memrchr(start, ':', length), *end = start + length;

	return !colon || *start == '[' ||
	       (colon + 1 < end && colon + 1 + strspn(colon + 1, DIGITS) == end);
}

struct path url_without_credentials(const char *url)
{
	size_t scheme = strcspn(url, ":/@");
	bool has_scheme = text_starts_with(url + scheme, ":/");
	const char *authority = has_scheme ? url + scheme + 2 + (url[scheme + 2] == '/') : url;
	size_t length = strcspn(authority, "/?#");
	const char *at = memrchr(authority, '@', length);
	struct path clean;

	if (!at && !is_host_and_port(authority, length))
		at = strrchr(authority, '@');
	text_copy(clean.text, sizeof clean.text, url, (size_t)(authority - url));

	size_t used = strlen(clean.text);
	text_copy(clean.text + used, sizeof clean.text - used, at ? at + 1 : authority, SIZE_MAX);
	return clean;
}
