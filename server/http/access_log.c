#include "server/http/access_log.h"

#include <inttypes.h>

#include "base/log.h"

void access_log(const struct request *request, double seconds)
{
	const char *label =
		request->route && request->route->label ? request->route->label : "other";

	response_tallies_add(&request->server->responses, label, request->status,
			     request->reply_size, seconds);
	if (!log_wants(LOG_REQUEST))
		return;

	AUTO_JSON cJSON *fields = cJSON_CreateObject();
	AUTO_BUFFER struct buffer line = { 0 };
	struct address_text client = address_format(request_client(request));

	json_add_text(fields, "client", client.text);
	json_add_text(fields, "method", request->method);
	json_add_text(fields, "path", request->path);
	json_add_uint(fields, "status", request->status);
	json_add_uint(fields, "bytes", request->reply_size);
	json_add_uint(fields, "microseconds", (uint64_t)(seconds * 1e6));
	buffer_printf(&line, "%s %s %s %u %" PRIu64 " %.1fms", client.text, request->method,
		      request->path, request->status, request->reply_size, seconds * 1e3);
	log_record(LOG_REQUEST, buffer_text(&line), fields);
}
