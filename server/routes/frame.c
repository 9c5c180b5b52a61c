#include "inspector/btf/query.h"
#include "inspector/sframe/query.h"
#include "inspector/unwind/query.h"
#include "server/routes/query.h"
#include "server/routes/routes.h"

const struct route frame_routes[] = {
	QUERY_ROUTE("GET", "/buildid/{build_id}/sframe", query_sframe, "address section"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/sframe/functions", query_sframe_functions,
		    "rows q index sort limit cursor"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/sframe/uncovered", query_sframe_uncovered,
		    "limit cursor"),
	QUERY_ROUTE("GET", "/buildid/{build_id}/btf-ids", query_btf_ids, "kernel limit cursor"),
	QUERY_ROUTE("POST", "/unwind", query_unwind, ""),
	{ 0 },
};
