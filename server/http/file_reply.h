/* Sends a member, with content coding, ranges, conditions and debuginfod's headers. */
#pragma once

#include "server/http/request.h"

struct served_file {
	const struct located_file *file;
	struct variant variant;
	struct stored *ready; /* may hold the plain bytes already, which are then taken */
	bool depends_on_user_agent;
};

MUST_CHECK bool reply_file(struct request *request, const struct served_file *served,
			   struct error *err);
