/* The record of one package of a repository. */
#pragma once

#include "indexer/index/index.h"
#include "indexer/remote_package.h"

/* These fail with ERR_NOT_FOUND if there is no such package. */
MUST_CHECK bool index_find_remote(struct index *index, int64_t id, struct remote_package *package,
				  struct error *err);
MUST_CHECK bool index_find_remote_origin(struct index *index, const struct origin *origin,
					 struct remote_package *package, struct error *err);

/* Whether the file at `path` is the kept copy of a package that is served as a repository's. */
bool index_is_kept(struct index *index, const char *path);

/* The path under which to record the package: its URL, made unlike that of any other package. */
MUST_CHECK bool index_choose_path(struct index *index, const struct remote_package *package,
				  struct path *path, struct error *err);

/* Comes before its scan is recorded under `path`. */
MUST_CHECK bool index_record_chunks(struct index *index, int64_t id, const char *path,
				    struct bytes digests, struct error *err);
MUST_CHECK bool index_read_chunks(struct index *index, int64_t id, struct buffer *digests,
				  struct error *err);

/* Takes its build ids, and its kernel's release and CPU, from its scan records. */
MUST_CHECK bool index_record_remote_ids(struct index *index, int64_t id, struct bytes records,
					struct error *err);

/* `path` is NULL if it is not kept. */
MUST_CHECK bool index_set_kept(struct index *index, int64_t id, const char *path,
			       struct error *err);

/* ERR_BUSY if `limit` packages are wanted already. */
MUST_CHECK bool index_want(struct index *index, int64_t id, uint64_t limit, bool *is_new,
			   struct error *err);

/* Ends the wish for it if it has been read, and forgets its failures. */
MUST_CHECK bool index_record_success(struct index *index, int64_t id, struct error *err);

struct fetch_failure {
	const char *reason;
	uint64_t delay; /* before the next attempt, in seconds */
	bool ends_wish, ends_learning;
};

MUST_CHECK bool index_record_failure(struct index *index, int64_t id, struct fetch_failure failure,
				     struct error *err);
