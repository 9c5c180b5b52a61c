/* The routes that put a question to a worker: their captures and arguments are its parameters. */
#include "inspector/sframe/query.h"
#include "inspector/addresses/symbolize.h"
#include "inspector/btf/query.h"
#include "inspector/oops/oops.h"
#include "inspector/sections.h"
#include "inspector/types/queries.h"
#include "inspector/unwind/query.h"
#include "server/http/body.h"
#include "server/http/reply.h"
#include "server/routes/routes.h"
#include "service/search/diff_run.h"
#include "service/search/history_plan.h"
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

static bool ask(struct request *request, const cJSON *parameters, struct buffer *result,
		int *long_answer, struct error *err)
{
	struct service *service = &request->server->service;
	struct query_files files = { .answer = -1 };

	if (request->route->query == query_history)
		return history_run(&service->queries, service->searcher, parameters, result, err);
	if (request->route->query == query_diff) {
		bool done = diff_run(&service->queries, service->searcher, parameters, &files,
				     result, err);

		*long_answer = files.answer;
		return done;
	}

	bool done = body_find_spilled(request, &files.body, err) &&
		    query_run_with_files(&service->queries, request->route->query, parameters,
					 buffer_bytes(&request->body), &files, result, err);
	*long_answer = files.answer;
	buffer_fini(&request->body);
	fd_close(&request->body_fd);
	return done;
}

static bool query_route(struct request *request, struct error *err)
{
	AUTO_JSON cJSON *parameters = cJSON_CreateObject();
	AUTO_BUFFER struct buffer result = { 0 };
	AUTO_CLOSE int long_answer = -1;
	struct error unusable;

	if (!add_parameters(parameters, &request->captures, err) ||
	    !add_parameters(parameters, &request->arguments, err))
		return false;
	if (!ask(request, parameters, &result, &long_answer, err)) {
		if (result.size &&
		    json_parse(BYTES(result.data + 1, result.size - 1), &request->problem,
			       &unusable) &&
		    !cJSON_IsObject(request->problem))
			cJSON_Delete(TAKE(request->problem));
		return false;
	}

	const char *type =
		result.data[0] == QUERY_TEXT ? "text/plain; charset=utf-8" : "application/json";
	if (result.size == 1 && long_answer >= 0)
		return reply_unnamed_file(request, MHD_HTTP_OK, type, &long_answer, err);
	memmove(result.data, result.data + 1, --result.size);
	return reply_buffer(request, MHD_HTTP_OK, type, &result, err);
}

#define QUERY_ROUTE(method, pattern, handler, allowed)                                             \
	{ method, "/api/v1" pattern, query_route, ROUTE_BLOCKS, allowed, "api", handler }

const struct route query_routes[] = {
	QUERY_ROUTE("GET", "/buildid/{build_id}/sections", query_sections, "role limit cursor"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/dwarf", query_dwarf_summary, ""),
	QUERY_ROUTE("GET", "/buildid/{build_id}/units", query_units, "q limit cursor"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/types", query_types, "q kind limit cursor"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/functions", query_functions,
		    "q inlined limit cursor"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/variables", query_variables, "q limit cursor"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/types/{kind}/{name}", query_type,
		    "id format cache_line_size exhaustive"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/types/{kind}/{name}/members", query_members,
		    "id q offset limit cursor"),
	QUERY_ROUTE("GET", "/diff", query_diff,
		    "from to type from_id to_id modules q kind status limit cursor"),
	QUERY_ROUTE("GET", "/history/{kind}/{name}", query_history,
		    "member arch flavour from to module file"),
	QUERY_ROUTE("POST", "/symbolize", query_symbolize, ""),
	QUERY_ROUTE("POST", "/oops", query_oops, "release kernel arch explain"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/sframe", query_sframe, "address section"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/sframe/functions", query_sframe_functions,
		    "rows q index sort limit cursor"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/sframe/uncovered", query_sframe_uncovered,
		    "limit cursor"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/btf-ids", query_btf_ids, "kernel limit cursor"),
	QUERY_ROUTE("POST", "/unwind", query_unwind, ""),
	QUERY_ROUTE("POST", "/unwind/rules", query_unwind_rules, ""),
	{ 0 },
};
