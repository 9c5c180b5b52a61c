/* A copy of an index for other machines, which cannot share its write-ahead log. */
#pragma once

#include "indexer/index/index.h"

/* Atomically replaces `path` with the index as of one moment, in one file. Writers go on. */
MUST_CHECK bool index_snapshot(struct index *index, const char *path, struct error *err);
