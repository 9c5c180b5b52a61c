#include "service/search/diff_run.h"

#include "inspector/types/lookup.h"
#include "inspector/types/queries.h"

bool diff_run(const struct query_runner *runner, struct searcher *searcher, const cJSON *parameters,
	      struct query_files *files, struct buffer *result, struct error *err)
{
	const struct query query = { .parameters = parameters };
	SCOPED(diff_plan_fini) struct diff_plan plan = { 0 };
	AUTO_BUFFER struct buffer body = { 0 };
	struct type_request type = { 0 };
	struct query_runner sweep = *runner;
	struct build_id kernels[2];
	bool has_modules = false;

	if (!query_flag(&query, "modules", &has_modules, err))
		return false;
	if (!has_modules)
		return query_run_with_files(runner, query_diff, parameters, NO_BYTES, files, result,
					    err);
	if (query_parameter(&query, "type"))
		type_request_parse(query_parameter(&query, "type"), &type);
	if (!query_build_id(&query, "from", &kernels[0], err) ||
	    !query_build_id(&query, "to", &kernels[1], err) ||
	    !searcher_plan_diff(searcher, kernels, type.name, &plan, err))
		return false;
	diff_plan_write(&plan, &body);
	sweep.is_sweep = !type.name && !plan.header.omission;
	return buffer_check(&body, err) &&
	       query_run_with_files(&sweep, query_diff, parameters, buffer_bytes(&body), files,
				    result, err);
}
