#include "inspector/addresses/symbolize.h"
#include "server/queries.h"
#include "server/routes/routes.h"

const struct route address_routes[] = {
	QUERY_ROUTE("POST", "/symbolize", symbolize_query, ""),
	{ 0 },
};
