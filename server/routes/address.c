#include "inspector/addresses/symbolize.h"
#include "inspector/oops/oops.h"
#include "server/queries.h"
#include "server/routes/routes.h"

const struct route address_routes[] = {
	QUERY_ROUTE("POST", "/symbolize", symbolize_query, ""),
	QUERY_ROUTE("POST", "/oops", oops_query, "release kernel arch"),
	{ 0 },
};
