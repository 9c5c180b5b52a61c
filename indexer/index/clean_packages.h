/*
 * The packages that were scanned without a problem, read from the index in one pass. A rescan looks
 * each file up here first, which costs a fraction of a query.
 */
#pragma once

#include "base/key_map.h"
#include "indexer/index/packages.h"

/* Fills `clean`, which is empty. */
MUST_CHECK bool index_list_clean_packages(struct index *index, struct key_map *clean,
					  struct error *err);

/* The package's row if it is among them as it is now, or 0. */
int64_t clean_packages_find(const struct key_map *clean, const struct origin *package);
