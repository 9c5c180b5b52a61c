/*
 * The SQLite index: which package holds which file. This folder is the only place with SQL. Any
 * thread may call its functions: readers each borrow a connection, and writers take turns on one.
 */
#pragma once

#include "base/error.h"

struct index;

/*
 * Opens the index at `path`, creating it unless `read_only`.
 * - An index of elfutils' debuginfod there is left alone, and ours is PATH.relinfod.
 * - A damaged index is renamed to PATH.damaged-TIME, and a new one is started.
 * - A newer format, any other file, or an index that another server is writing, is refused.
 */
MUST_CHECK bool index_new(const char *path, bool read_only, struct index **out, struct error *err);
void index_free(struct index *index);
DEFINE_AUTO_FREE(struct index, index_free)

/* The file in use. */
const char *index_path(const struct index *index);

/* Folds the write-ahead log into the index and empties it, if no reader is in the way. */
void index_checkpoint(struct index *index);

/* Rewrites the index without its free pages. Readers go on meanwhile; writers wait. */
MUST_CHECK bool index_compact(struct index *index, struct error *err);

/* Whether a query has met damage, which index_recover() then mends by starting afresh. */
bool index_is_damaged(struct index *index);
MUST_CHECK bool index_recover(struct index *index, struct error *err);

/* For a read-only index: moves on to a new file that has been renamed into its place. */
MUST_CHECK bool index_follow_replacement(struct index *index, bool *replaced, struct error *err);
