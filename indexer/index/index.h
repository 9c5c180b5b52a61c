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
 * - One that a full disk keeps from being made or upgraded is not sound until it is recovered.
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

/* False once it is known to be damaged, or its files to have been deleted or changed by others. */
bool index_is_sound(struct index *index);

/* For a writer that is not sound: opens what is at its path now, as index_new() does. */
MUST_CHECK bool index_recover(struct index *index, struct error *err);

/*
 * Call it every second or so. It looks at a writer's files, and moves what is in the log to where
 * each reading is checked.
 */
void index_watch(struct index *index);

/* Reads all of it, so that damage is known. It gives up when `is_stopping` is not 0. */
void index_verify(struct index *index, int (*is_stopping)(void *context), void *context);

/* Whether sound pages may not belong together, as after a crash. index_verify() settles that. */
bool index_is_suspect(struct index *index);

/* For a read-only index: moves on to a new file in its place. Fails while it is not sound. */
MUST_CHECK bool index_follow_replacement(struct index *index, bool *replaced, struct error *err);
