#include "cli/client/routes.h"

#include "inspector/addresses/symbolize.h"
#include "inspector/btf/query.h"
#include "inspector/history/history.h"
#include "inspector/oops/oops.h"
#include "inspector/sframe/query.h"
#include "inspector/types/queries.h"
#include "inspector/unwind/query.h"

static const struct api_route routes[] = {
	{ query_dwarf_summary, "/buildid/{build_id}/dwarf", "units" },
	{ query_units, "/buildid/{build_id}/units", "items" },
	{ query_types, "/buildid/{build_id}/types", "items" },
	{ query_functions, "/buildid/{build_id}/functions", "items" },
	{ query_variables, "/buildid/{build_id}/variables", "items" },
	{ query_type, "/buildid/{build_id}/types/{kind}/{name}", "members" },
	{ query_diff, "/diff", "identical next" },
	{ query_history, "/history/{kind}/{name}", "kernels" },
	{ query_sframe, "/buildid/{build_id}/sframe", "function_count" },
	{ query_sframe_functions, "/buildid/{build_id}/sframe/functions", "items" },
	{ query_sframe_uncovered, "/buildid/{build_id}/sframe/uncovered", "items" },
	{ query_btf_ids, "/buildid/{build_id}/btf-ids", "items" },
	{ query_unwind, "/unwind", "results", .posts = true },
	{ query_unwind_rules, "/unwind/rules", "results", .posts = true, .merges = true },
	{ query_symbolize, "/symbolize", "results", .posts = true, .merges = true },
	{ query_oops, "/oops", "results", .posts = true, .merges = true },
};

const struct api_route *api_route_of(query_handler *handler)
{
	for (size_t i = 0; i < COUNT_OF(routes); i++)
		if (routes[i].handler == handler)
			return &routes[i];
	return NULL;
}
