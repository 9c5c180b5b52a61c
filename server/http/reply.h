/* Setting a request's reply. Each of these replaces any earlier one. */
#pragma once

#include "base/json_stream.h"
#include "server/http/request.h"

/* Takes over `response`; NULL means that there was no memory for it. */
MUST_CHECK bool reply_with(struct request *request, unsigned status, struct MHD_Response *response,
			   uint64_t size, struct error *err);

/*
 * Takes the contents of `body`. `type` is the Content-Type, or NULL for no body. A long one waits
 * for its reader in an unnamed file, as does any but a short one once many are waiting.
 */
MUST_CHECK bool reply_buffer(struct request *request, unsigned status, const char *type,
			     struct buffer *body, struct error *err);

MUST_CHECK bool reply_json(struct request *request, unsigned status, const cJSON *json,
			   struct error *err);

/* Sends all of an unnamed file, and takes over *fd. ERR_BUSY past --max-reply-space. */
MUST_CHECK bool reply_unnamed_file(struct request *request, unsigned status, const char *type,
				   int *fd, struct error *err);

/* For a handler that may block. The caller finishes the stream. */
struct json_stream reply_stream_start(const struct request *request);

/* As reply_json(), for an object that was drained into `stream`. */
MUST_CHECK bool reply_stream(struct request *request, unsigned status, struct json_stream *stream,
			     const cJSON *object, struct error *err);

/* Adds a header to the reply that has been set. Control characters in the value become escapes. */
void reply_header(struct request *request, const char *name, const char *format, ...)
	PRINTF_LIKE(3, 4);

/*
 * The one place where errors become statuses, unless the handler has set request->status itself.
 * The body is an RFC 9457 problem document under /api/, and a line of text elsewhere.
 */
void reply_error(struct request *request, const struct error *cause);
