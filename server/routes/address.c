#include "inspector/addresses/symbolize.h"
#include "inspector/oops/oops.h"
#include "server/routes/query.h"
#include "server/routes/routes.h"

const struct route address_routes[] = {
	QUERY_ROUTE("POST", "/symbolize", query_symbolize, ""),
	QUERY_ROUTE("POST", "/oops", query_oops, "release kernel arch"),
	{ 0 },
};
