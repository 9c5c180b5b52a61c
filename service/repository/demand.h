/*
 * What questions ask of the repositories. Each of the first three has the packages fetched that a
 * question needs, and is true once none of them is left unread: also if there were none. After
 * --repository-wait, or if one has failed, it is ERR_BUSY. Unless `may_block`, it is
 * ERR_WOULD_BLOCK in place of any of that.
 */
#pragma once

#include "service/repository/fetcher.h"

MUST_CHECK bool demand_packages(struct fetcher *fetcher, const struct remote_package_array *needs,
				bool may_block, struct error *err);

/* `arch` may be empty. */
MUST_CHECK bool demand_release(struct fetcher *fetcher, const char *release, const char *arch,
			       bool may_block, struct error *err);

/* For the sources of the file with this id. It blocks. */
MUST_CHECK bool demand_sources(struct fetcher *fetcher, const struct build_id *id,
			       struct error *err);

/* Starts what demand_release() would wait for. It blocks only for the index. */
MUST_CHECK bool demand_release_soon(struct fetcher *fetcher, const char *release, const char *arch,
				    struct error *err);

/* Whether a build id that nothing is known of may still turn up. It is quick. */
bool demand_expects_ids(struct fetcher *fetcher);
