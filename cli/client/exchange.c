#include "cli/client/exchange.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"
#include "worker/jobs/http_get.h"

enum {
	CONNECT_SECONDS = 15,
	REFUSAL_SIZE_MAX = 1 << 20,
};

struct transfer {
	const struct exchange *exchange;
	struct reply *reply;
	struct http_get get;
	uint64_t size;
	curl_off_t moved; /* bytes, in both directions */
	double last_moved;
	struct error fault; /* why a callback ended it */
};

static void transfer_fini(struct transfer *transfer)
{
	http_get_fini(&transfer->get);
}

void reply_fini(struct reply *reply)
{
	buffer_fini(&reply->body);
	*reply = (struct reply){ 0 };
}

static unsigned status_of(const struct transfer *transfer)
{
	long status = 0;

	curl_easy_getinfo(transfer->get.easy, CURLINFO_RESPONSE_CODE, &status);
	return (unsigned)status;
}

static size_t on_data(char *data, size_t one, size_t size, void *context)
{
	struct transfer *transfer = context;
	const struct exchange *exchange = transfer->exchange;
	struct buffer_writer memory = buffer_writer_to(&transfer->reply->body);
	bool is_success = status_of(transfer) / 100 == 2;
	uint64_t limit = is_success ? exchange->size_limit : REFUSAL_SIZE_MAX;

	transfer->size += size;
	if (transfer->size > limit) {
		error_set(&transfer->fault, ERR_LIMIT, "the answer is larger than %s",
			  text_of_size(limit).text);
		return 0;
	}
	return writer_write(is_success && exchange->file ? exchange->file : &memory.writer,
			    BYTES(data, size), &transfer->fault)
		       ? size
		       : 0;
}

static int on_progress(void *context, curl_off_t expected, curl_off_t received, curl_off_t to_send,
		       curl_off_t sent)
{
	struct transfer *transfer = context;
	const struct exchange *exchange = transfer->exchange;

	if (received + sent != transfer->moved)
		transfer->last_moved = clock_now();
	transfer->moved = received + sent;
	if (exchange->silence_limit > 0 &&
	    clock_now() - transfer->last_moved > exchange->silence_limit) {
		error_set(&transfer->fault, ERR_BUSY,
			  "it was silent for %.0f s (DEBUGINFOD_TIMEOUT)", exchange->silence_limit);
		return 1;
	}
	if (exchange->tick)
		exchange->tick(exchange->context,
			       status_of(transfer) / 100 == 2 ? (uint64_t)received : 0,
			       (uint64_t)expected);
	return 0;
}

static bool set_options(struct transfer *transfer, const struct bytes *post)
{
	CURL *easy = transfer->get.easy;

	return !curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS) &&
	       !curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_data) &&
	       !curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer) &&
	       !curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, on_progress) &&
	       !curl_easy_setopt(easy, CURLOPT_XFERINFODATA, transfer) &&
	       !curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L) &&
	       (!post ||
		(!curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)post->size) &&
		 !curl_easy_setopt(easy, CURLOPT_POSTFIELDS, post->data)));
}

static void read_note(const struct http_get *get, struct derived_note *note)
{
	struct error ignored;

	TEXT_SET(note->source, http_get_header(get, "X-Relinfod-Source"));
	TEXT_SET(note->warning, http_get_header(get, "X-Relinfod-Warning"));
	if (!build_id_parse(http_get_header(get, "X-Relinfod-Base"), &note->base, &ignored))
		note->base.size = 0;
}

static void read_head(const struct transfer *transfer, struct reply *reply)
{
	const char *type = http_get_header(&transfer->get, "Content-Type");
	curl_off_t seconds = 0;

	text_copy(reply->type, sizeof reply->type, type, strcspn(type, "; "));
	reply->status = status_of(transfer);
	reply->asks_to_retry = *http_get_header(&transfer->get, "Retry-After");
	curl_easy_getinfo(transfer->get.easy, CURLINFO_RETRY_AFTER, &seconds);
	reply->retry_after = (uint64_t)MAX(seconds, 0);
	reply->was_redirected = transfer->get.redirects;
	read_note(&transfer->get, &reply->note);
}

static bool perform(struct transfer *transfer, const char *location, const struct bytes *post,
		    struct error *err)
{
	struct http_options options = { &(struct download_job){ .decode = true }, "",
					post ? "Content-Type: application/octet-stream" : "",
					transfer->exchange->private_headers };

	reply_fini(transfer->reply);
	transfer->size = 0;
	transfer->last_moved = clock_now();
	if (!http_get_prepare(&transfer->get, &options, location, err))
		return false;
	if (!set_options(transfer, post))
		return fail(err, ERR_BUSY, "libcurl cannot set up the request");

	CURLcode code = curl_easy_perform(transfer->get.easy);
	if (transfer->fault.kind != ERR_NONE)
		return fail_with(err, &transfer->fault);
	if (code)
		return fail(err, ERR_BUSY, "%s", http_get_fault(&transfer->get, code));
	read_head(transfer, transfer->reply);
	return true;
}

bool exchange_run(const struct exchange *exchange, struct reply *reply, struct error *err)
{
	SCOPED(transfer_fini) struct transfer transfer = { exchange, reply };
	const struct bytes *post = exchange->post;
	char *location = NULL;

	if (!http_get_init(&transfer.get, exchange->url, err))
		return false;
	do {
		if (!perform(&transfer, location, post, err))
			return false;
		curl_easy_getinfo(transfer.get.easy, CURLINFO_REDIRECT_URL, &location);
		/* A question without its body would be another, so 301 and 302 keep it too. */
		post = reply->status == 303 ? NULL : post;
	} while (location);
	return true;
}
