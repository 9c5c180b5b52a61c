/* Finding files by name, release, CPU and kind. */
#pragma once

#include "indexer/index/index.h"
#include "inspector/catalog.h"

/*
 * Appends an item for each build id that matches, in order of build id. The filter must
 * have a name or a release.
 */
MUST_CHECK bool index_find_files(struct index *index, const struct file_filter *filter,
				 struct identity_array *identities, struct error *err);
