/* Sends a member, with content coding, ranges, conditions and debuginfod's headers. */
#pragma once

#include "indexer/index/origins.h"
#include "server/http/request.h"

struct download {
	const struct origin *origin;
	struct variant variant;
	bool depends_on_user_agent;
};

MUST_CHECK bool download_send(struct request *request, const struct download *download,
			      struct error *err);
