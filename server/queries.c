#include "server/queries.h"

#include "indexer/digest.h"
#include "server/catalog_service.h"
#include "server/http/reply.h"
#include "server/workers/pool.h"
#include "server/workers/query_job.h"

/*
 * Questions about one file go to the worker that has it open; the others, to the last that had
 * their like.
 */
static uint64_t affinity_of(query_handler *handler, const cJSON *parameters)
{
	const char *id = json_get_text(parameters, "build_id");

	return id ? content_of_bytes(BYTES(id, strlen(id))).digest : CODE_REFERENCE(handler);
}

bool query_run(struct server *server, query_handler *handler, const cJSON *parameters,
	       struct bytes body, struct buffer *result, struct error *err)
{
	/* Not json_print(), which would mend the bytes of a name that is not UTF-8. */
	AUTO_FREE char *text = cJSON_PrintUnformatted(parameters);
	AUTO_BUFFER struct buffer input = { 0 };
	SCOPED(catalog_service_fini)
	struct catalog_service catalog = { .server = server, .defers = true };
	struct query_job head = { CODE_REFERENCE(handler) };
	bool done;

	if (!text)
		return fail_no_memory(err);
	buffer_append(&input, text, strlen(text) + 1);
	buffer_append(&input, body.data, body.size);

	struct job job = {
		.handler = run_query_job,
		.head = BYTES_OF(head),
		.body = buffer_bytes(&input),
		.fd = -1,
		.affinity = affinity_of(handler, parameters),
		.on_message = catalog_service_answer,
		.context = &catalog,
		.result = result,
	};
	if (!buffer_check(&input, err))
		return false;
	do {
		buffer_truncate(result, 0);
		done = pool_run(server->pools[LANE_QUERIES], &job, err);
	} while (catalog_service_await(&catalog));
	return done && (result->size || fail(err, ERR_CRASHED, "the worker gave no answer"));
}

static bool add_parameters(cJSON *object, const struct parameter_array *list, struct error *err)
{
	ARRAY_FOREACH(parameter, list) {
		if (json_get(object, parameter->name))
			return fail(err, ERR_BAD_REQUEST, "%s: given twice", parameter->name);
		cJSON_AddStringToObject(object, parameter->name, parameter->value);
	}
	return true;
}

bool query_route(struct request *request, struct error *err)
{
	AUTO_JSON cJSON *parameters = cJSON_CreateObject();
	AUTO_BUFFER struct buffer result = { 0 };
	struct error unusable;

	if (!add_parameters(parameters, &request->captures, err) ||
	    !add_parameters(parameters, &request->arguments, err))
		return false;
	if (!query_run(request->server, request->route->query, parameters,
		       buffer_bytes(&request->body), &result, err)) {
		if (result.size &&
		    json_parse(BYTES(result.data + 1, result.size - 1), &request->problem,
			       &unusable) &&
		    !cJSON_IsObject(request->problem))
			cJSON_Delete(TAKE(request->problem));
		return false;
	}

	const char *type =
		result.data[0] == QUERY_TEXT ? "text/plain; charset=utf-8" : "application/json";
	memmove(result.data, result.data + 1, --result.size);
	return reply_buffer(request, MHD_HTTP_OK, type, &result, err);
}
