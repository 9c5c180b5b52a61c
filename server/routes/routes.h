/* Every route is a row in one of these tables, each in the file of its name. */
#pragma once

#include "server/http/request.h"

extern const struct route buildid_routes[], source_routes[], metadata_routes[], status_routes[],
	finder_routes[], type_routes[], address_routes[], frame_routes[], upload_routes[],
	openapi_routes[], explorer_routes[];

/* All of the tables, then NULL. */
extern const struct route *const route_tables[];
