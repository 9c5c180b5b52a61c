/* Sends a member, with content coding, ranges, conditions and debuginfod's headers. */
#pragma once

#include "server/http/request.h"

struct download {
	const struct located_file *file;
	struct variant variant;
	bool depends_on_user_agent;
};

MUST_CHECK bool download_send(struct request *request, const struct download *download,
			      struct error *err);
