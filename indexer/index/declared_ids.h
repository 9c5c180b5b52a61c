/*
 * The build ids that packages declare up front (package/declared_ids.h), while they wait to be
 * scanned. Recording a package forgets its ids.
 */
#pragma once

#include "indexer/index/index.h"
#include "indexer/origin.h"

/*
 * Replaces the package's ids, in one transaction. It does nothing if the package has been recorded
 * as it is meanwhile. The ids may come from a worker: malformed ones are skipped.
 */
MUST_CHECK bool index_declare_ids(struct index *index, const struct origin *package,
				  const struct build_id_array *ids, struct error *err);

/* The newest waiting package that declares `id` and passes any filter; or ERR_NOT_FOUND. */
MUST_CHECK bool index_find_declaring(struct index *index, const struct build_id *id,
				     origin_filter *accepts, struct origin *found,
				     struct error *err);

MUST_CHECK bool index_forget_declared_ids(struct index *index, struct error *err);
