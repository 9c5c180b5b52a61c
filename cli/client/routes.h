/* Where a server answers each question of inspector/. */
#pragma once

#include "inspector/query.h"

struct api_route {
	query_handler *handler;
	const char *path; /* under /api/v1 */
	const char *keys; /* every answer has one of these members */
	bool posts;
	bool merges; /* each of its `results` needs one file, so two parties can share the work */
};

/* NULL if it has none. */
const struct api_route *api_route_of(query_handler *handler);
