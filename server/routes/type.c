#include "inspector/types/queries.h"
#include "server/routes/query.h"
#include "server/routes/routes.h"

const struct route type_routes[] = {
	QUERY_ROUTE("GET", "/buildid/{build_id}/dwarf", query_dwarf_summary, ""),
	QUERY_ROUTE("GET", "/buildid/{build_id}/units", query_units, "q limit cursor"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/types", query_types, "q kind limit cursor"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/functions", query_functions, "q limit cursor"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/variables", query_variables, "q limit cursor"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/types/{kind}/{name}", query_type,
		    "id format cache_line_size exhaustive"),
	QUERY_ROUTE("GET", "/diff", query_diff,
		    "from to type from_id to_id q kind status limit cursor"),
	{ 0 },
};
