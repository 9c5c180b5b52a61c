/* Repositories, and the packages that each lists. */
#pragma once

#include "base/json.h"
#include "indexer/index/index.h"

/* How the last good reading of a repository went. */
struct repository_row {
	int64_t id;
	int64_t read_at;      /* 0 before the first */
	int64_t issued;       /* the date of its Release file; or 0 */
	uint64_t fingerprint; /* of its indexes, and of what was selected from them */
};

struct repository_reading {
	struct repository_row row;
	const char *base;      /* the URL below which its packages are */
	bool needs_signatures; /* its index is not signed, so each package must be */
	const char *lacks;     /* a component that it does not have; or "" */
};

/* Finds the repository called `name`, or adds it. `url` and `suite` are to be shown. */
MUST_CHECK bool index_add_repository(struct index *index, const char *name, const char *url,
				     const char *suite, int64_t *id, struct error *err);

/* For the start: forgets all repositories but `ids`, and has what failed tried again. */
MUST_CHECK bool index_drop_other_repositories(struct index *index, const int64_t *ids, size_t count,
					      struct error *err);

MUST_CHECK bool index_read_repository(struct index *index, struct repository_row *row,
				      struct error *err);

/* `entries` (see listing.h) replace what it listed before. NULL means that they are the same. */
MUST_CHECK bool index_record_listing(struct index *index, const struct repository_reading *reading,
				     const struct bytes *entries, struct error *err);

/* What it listed stays. */
MUST_CHECK bool index_record_repository_error(struct index *index, int64_t id, const char *error,
					      struct error *err);

/* Appends an object for each repository to a JSON array. */
MUST_CHECK bool index_describe_repositories(struct index *index, cJSON *items, struct error *err);
