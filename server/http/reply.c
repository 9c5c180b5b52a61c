#include "server/http/reply.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/allocation.h"
#include "base/log.h"
#include "base/text.h"

enum {
	RETRY_AFTER_SECONDS = 5,
	/* No more than its connection takes anyway. */
	SHORT_REPLY_MAX = 32 << 10,
};

bool reply_with(struct request *request, unsigned status, struct MHD_Response *response,
		uint64_t size, struct error *err)
{
	if (request->response)
		MHD_destroy_response(request->response);
	charge_release(&request->reply_charge);
	request->response = response;
	request->status = response ? status : 0;
	request->reply_size = size;
	return response || fail_no_memory(err);
}

static void add_type(struct request *request, const char *type)
{
	if (!type)
		return;
	MHD_add_response_header(request->response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
	MHD_add_response_header(request->response, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS,
				"nosniff");
}

static const struct scratch *scratch_of(const struct request *request)
{
	return &request->server->service.workers.config.workspace.scratch;
}

bool reply_unnamed_file(struct request *request, unsigned status, const char *type, int *fd,
			struct error *err)
{
	struct budget *space = &request->server->budgets.replies_on_disk;
	SCOPED(charge_release) struct charge charge = { 0 };
	struct stat file;

	if (fstat(*fd, &file) != 0)
		return fail_errno(err, "a long answer");

	uint64_t size = (uint64_t)file.st_size;
	if (!charge_add(&charge, space, size))
		return fail(err, ERR_BUSY,
			    "the long answers that wait to be read fill --max-reply-space (%s)",
			    text_of_size(space->limit).text);
	if (!reply_with(request, status, MHD_create_response_from_fd64(size, *fd), size, err))
		return false;
	*fd = -1;
	request->reply_charge = charge_take(&charge);
	add_type(request, type);
	return true;
}

static bool reply_from_disk(struct request *request, unsigned status, const char *type,
			    struct buffer *body, struct error *err)
{
	AUTO_CLOSE int fd = -1;

	if (!request->may_block)
		return fail(err, ERR_WOULD_BLOCK, "the answer must be written to a file");
	if (!scratch_create(scratch_of(request), &fd, err) ||
	    !fd_write(fd, buffer_bytes(body), err))
		return fail_within(err, "a long answer");
	buffer_fini(body);
	return reply_unnamed_file(request, status, type, &fd, err);
}

bool reply_buffer(struct request *request, unsigned status, const char *type, struct buffer *body,
		  struct error *err)
{
	SCOPED(charge_release) struct charge charge = { 0 };

	if (!buffer_check(body, err))
		return false;
	/* Nothing is left to answer with if an error's own reply fails. */
	if (body->size > SHORT_REPLY_MAX && status < MHD_HTTP_BAD_REQUEST &&
	    (body->size > JSON_STREAM_MEMORY_MAX ||
	     !charge_add(&charge, &request->server->budgets.replies_in_memory, body->size)))
		return reply_from_disk(request, status, type, body, err);
	if (!reply_with(
		    request, status,
		    MHD_create_response_from_buffer(body->size, body->data, MHD_RESPMEM_MUST_FREE),
		    body->size, err))
		return false;
	*body = (struct buffer){ 0 };
	request->reply_charge = charge_take(&charge);
	add_type(request, type);
	return true;
}

struct json_stream reply_stream_start(const struct request *request)
{
	return json_stream_in(scratch_of(request));
}

bool reply_stream(struct request *request, unsigned status, struct json_stream *stream,
		  const cJSON *object, struct error *err)
{
	struct spool *text = &stream->text;

	return json_stream_finish(stream, object, err) &&
	       (text->fd >= 0
			? reply_unnamed_file(request, status, "application/json", &text->fd, err)
			: reply_buffer(request, status, "application/json", &text->memory, err));
}

bool reply_json(struct request *request, unsigned status, const cJSON *json, struct error *err)
{
	AUTO_BUFFER struct buffer body = { 0 };

	return json_print(json, &body, err) &&
	       reply_buffer(request, status,
			    status < 400 ? "application/json" : "application/problem+json", &body,
			    err);
}

void reply_header(struct request *request, const char *name, const char *format, ...)
{
	AUTO_BUFFER struct buffer value = { 0 };
	char text[PATH_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);
	text_append_printable(&value, text);
	if (request->response && !value.failed)
		MHD_add_response_header(request->response, name, buffer_text(&value));
}

static unsigned status_of(enum error_kind kind)
{
	switch (kind) {
	case ERR_NOT_FOUND:
		return MHD_HTTP_NOT_FOUND;
	case ERR_BAD_REQUEST:
		return MHD_HTTP_BAD_REQUEST;
	case ERR_TOO_LARGE:
		return MHD_HTTP_CONTENT_TOO_LARGE;
	case ERR_CONFLICT:
		return MHD_HTTP_CONFLICT;
	case ERR_BAD_INPUT:
	case ERR_UNSUPPORTED:
	case ERR_LIMIT:
	case ERR_TIMED_OUT:
	case ERR_CRASHED:
		return MHD_HTTP_UNPROCESSABLE_CONTENT;
	case ERR_BUSY:
	case ERR_IO:
	case ERR_DISK_FULL:
	case ERR_NO_MEMORY:
	case ERR_SHORTAGE:
		return MHD_HTTP_SERVICE_UNAVAILABLE;
	default:
		return MHD_HTTP_INTERNAL_SERVER_ERROR;
	}
}

static bool reply_problem(struct request *request, unsigned status, const struct error *cause,
			  struct error *err)
{
	static const char *const standard[] = { "type", "title", "status", "detail" };
	AUTO_JSON cJSON *problem = request->problem ? TAKE(request->problem) : cJSON_CreateObject();

	for (size_t i = 0; i < COUNT_OF(standard); i++)
		cJSON_DeleteItemFromObjectCaseSensitive(problem, standard[i]);
	json_add_text(problem, "type", "about:blank");
	json_add_text(problem, "title", MHD_get_reason_phrase_for(status));
	json_add_uint(problem, "status", status);
	json_add_text(problem, "detail", cause->message);
	return reply_json(request, status, problem, err);
}

static bool reply_line(struct request *request, unsigned status, const struct error *cause,
		       struct error *err)
{
	AUTO_BUFFER struct buffer body = { 0 };

	text_append_printable(&body, cause->message);
	buffer_append_text(&body, "\n");
	return reply_buffer(request, status, "text/plain; charset=utf-8", &body, err);
}

static void reply_refusal(struct request *request, const struct error *cause)
{
	unsigned status = request->status >= 400 ? request->status : status_of(cause->kind);
	bool is_api = text_starts_with(request->path + strspn(request->path, "/"), "api/");
	struct error err;

	if (status >= 500 && cause->kind != ERR_BUSY) {
		log_line(LOG_ERROR, "%s %s: %s", request->method, request->path, cause->message);
		metrics_add(&request->server->service.metrics, 1,
			    "error_count{relinfod=\"request\"}");
	}
	if (!(is_api ? reply_problem : reply_line)(request, status, cause, &err))
		return;
	if (status == MHD_HTTP_SERVICE_UNAVAILABLE || status == MHD_HTTP_TOO_MANY_REQUESTS)
		reply_header(request, MHD_HTTP_HEADER_RETRY_AFTER, "%" PRIu64,
			     request->retry_after ?: RETRY_AFTER_SECONDS);
	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		reply_header(request, MHD_HTTP_HEADER_ALLOW, "%s",
			     text_equal(request->route->method, "GET") ? "GET, HEAD"
								       : request->route->method);
}

void reply_error(struct request *request, const struct error *cause)
{
	uint64_t failures = allocation_failures();

	reply_refusal(request, cause);
	/* With no response the connection is closed, which is better than half of one. */
	if (allocation_failures() != failures && request->response)
		MHD_destroy_response(TAKE(request->response));
}
