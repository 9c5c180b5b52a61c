/* What routes work with. Once it serves, the fields do not change; each part has its own lock. */
#pragma once

#include "server/budgets.h"
#include "server/metrics.h"
#include "server/shares.h"

struct server {
	const struct options *options;
	struct service service;
	struct response_tallies responses;
	struct budgets budgets;
	struct shares shares;
	struct tokens *tokens; /* NULL without --token-file */
};
