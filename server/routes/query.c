#include "server/routes/query.h"

#include "server/http/reply.h"
#include "worker/jobs/query_job.h"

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
	if (!query_run(&request->server->service.queries, request->route->query, parameters,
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
