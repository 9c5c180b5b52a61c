#pragma once

#include "indexer/index/index.h"

/* Rewrites the index without its free pages. Readers go on meanwhile; writers wait. */
MUST_CHECK bool index_compact(struct index *index, struct error *err);
