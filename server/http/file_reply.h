/* Sends a member, with content coding, ranges, conditions and debuginfod's headers. */
#pragma once

#include "server/http/request.h"

struct served_file {
	const struct located_file *file;
	struct variant variant;
	struct stored *ready; /* may hold the plain bytes already, which are then taken */
	bool depends_on_user_agent;
	/* If not NULL, `ready` was derived from `file` and others, and this tells its bytes apart.
	 */
	const struct store_key *derived;
};

MUST_CHECK bool reply_file(struct request *request, const struct served_file *served,
			   struct error *err);
