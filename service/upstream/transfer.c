#include "service/upstream/transfer.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

enum {
	STATUS_OVER_MAXSIZE = 406,
	STATUS_TOO_MANY_REQUESTS = 429,
};

struct pace {
	const struct transfer_request *request;
	const struct client_config *config;
	double started; /* once a worker has the job; until then 0 */
	uint64_t end;
	double checkpoint_time; /* when SLOW_BYTES were last complete */
	uint64_t checkpoint;
	const char *why_stopped;
};

void transfer_fini(struct transfer *transfer)
{
	fd_close(&transfer->fd);
	buffer_fini(&transfer->headers);
	*transfer = TRANSFER_NONE;
}

static bool has_passed(uint64_t seconds, double since)
{
	return seconds && clock_now() > since + (double)seconds;
}

static bool keeps_pace(void *context, uint64_t end)
{
	struct pace *pace = context;

	if (pace->started == 0)
		pace->started = pace->checkpoint_time = clock_now();
	if (end >= pace->checkpoint + SLOW_BYTES) {
		pace->checkpoint = end;
		pace->checkpoint_time = clock_now();
	}
	if (!pace->request->go_on(pace->request->context, end > pace->end))
		pace->why_stopped = TRANSFER_TIMED_OUT;
	else if (has_passed(pace->config->max_seconds, pace->started))
		pace->why_stopped = "upstream took longer than DEBUGINFOD_MAXTIME";
	else if (has_passed(pace->config->slow_seconds, pace->checkpoint_time))
		pace->why_stopped = "upstream sent less than 100 KiB within DEBUGINFOD_TIMEOUT";
	pace->end = end;
	return !pace->why_stopped;
}

static void format_headers(const struct relay *relay, const struct client_config *config,
			   struct buffer *lines)
{
	buffer_printf(lines, "User-Agent: %s\n", relay->user_agent);
	if (*relay->forwarded_for)
		buffer_printf(lines, "X-Forwarded-For: %s\n", relay->forwarded_for);
	if (config->max_size)
		buffer_printf(lines, "X-DEBUGINFOD-MAXSIZE: %" PRIu64 "\n", config->max_size);
}

static bool explain_failure(const struct pace *pace, const struct download *download,
			    struct error *err)
{
	uint64_t max_size = pace->config->max_size;

	if (pace->why_stopped)
		return fail(err, ERR_BUSY, "%s", pace->why_stopped);
	if (err->kind == ERR_NOT_FOUND)
		return fail(err, ERR_NOT_FOUND, "no upstream server has it");
	if (max_size && (download->status == STATUS_OVER_MAXSIZE ||
			 (err->kind == ERR_LIMIT && max_size < pace->request->size_limit)))
		return fail(err, ERR_LIMIT, "the upstream file is larger than DEBUGINFOD_MAXSIZE");
	log_line(LOG_DETAIL, "%s: %s", *download->url.text ? download->url.text : "upstream",
		 err->message);
	return fail_within(err, "upstream");
}

/* An answer that ends with its connection, or is compressed, has no other sign of being cut. */
static bool check_whole(const struct transfer *transfer, const struct download *download,
			struct error *err)
{
	uint64_t size;

	return download->total_size ||
	       !text_parse_decimal(download_header(&transfer->headers, "X-DEBUGINFOD-SIZE").text,
				   &size) ||
	       transfer->size >= size ||
	       fail(err, ERR_BUSY, "upstream sent %" PRIu64 " of the file's %" PRIu64 " bytes",
		    transfer->size, size);
}

bool transfer_run(const struct upstream_context *upstream, const struct transfer_request *request,
		  struct transfer *out, struct error *err)
{
	const struct client_config *config = &upstream->client;
	AUTO_BUFFER struct buffer headers = { 0 }, private_headers = { 0 };
	AUTO_ARRAY struct string_array others = { 0 };
	const char *urls = (const char *)request->urls.data;
	struct pace pace = { request, config };
	struct download download;

	transfer_fini(out);
	for (size_t at = strlen(urls) + 1; at < request->urls.size; at += strlen(urls + at) + 1)
		array_push(&others, urls + at);
	format_headers(request->relay, config, &headers);
	client_config_read_headers(config, &private_headers);
	if (!array_check(&others, err) || !buffer_check(&headers, err) ||
	    !buffer_check(&private_headers, err))
		return false;
	if (!scratch_create(&upstream->workers->config.workspace.scratch, &out->fd, err)) {
		/* Whatever the cause, it is no miss. */
		err->kind = error_is_transient(err) ? err->kind : ERR_IO;
		return false;
	}

	struct download_request get = {
		.url = urls,
		.alternatives = others,
		.size_limit = MIN(request->size_limit, config->max_size ?: UINT64_MAX),
		.fd = out->fd,
		.go_on = keeps_pace,
		.context = &pace,
		.headers = buffer_text(&headers),
		.private_headers = buffer_text(&private_headers),
		.decode = true,
		.answer_headers = &out->headers,
		.is_post = request->is_post,
		.takes_refusal = request->takes_refusal,
	};
	bool done = download_run(upstream->workers, &get, &download, err);

	out->status = download.status;
	out->retry_after = download.status == STATUS_TOO_MANY_REQUESTS ? download.retry_after : 0;
	out->has_sender = download.status / 100 == 2;
	out->sender = download.chosen;
	out->size = download.end;
	out->mtime = download.validators.modified ?: time(NULL);
	if (!done)
		return explain_failure(&pace, &download, err);
	/* A worker that died may have written more than the one that finished. */
	return (ftruncate(out->fd, (off_t)out->size) == 0 ||
		fail_errno(err, "cannot write a download")) &&
	       check_whole(out, &download, err);
}

bool transfer_await_retry(const struct upstream_context *upstream, const struct transfer *refused,
			  double deadline)
{
	double seconds = (double)refused->retry_after;

	return clock_now() + seconds < deadline &&
	       pool_sleep(upstream->workers->lanes[LANE_UPSTREAM], seconds);
}
