/*
 * Packages that were sound when they were scanned, and are no longer. Their rows stay, as the store
 * may still have their files. What is wrong is listed among their problems.
 */
#pragma once

#include "indexer/index/index.h"
#include "indexer/origin.h"

/* How each such problem starts. */
#define DAMAGED_SINCE_SCAN "damaged since it was scanned: "

/* For a member that cannot be extracted. Sets *is_new unless that is on record already. */
MUST_CHECK bool index_record_damaged_member(struct index *index, const struct located_file *file,
					    const char *cause, bool *is_new, struct error *err);

/* For one that could be. It writes nothing unless there is such a record. */
MUST_CHECK bool index_forget_damaged_member(struct index *index, const struct located_file *file,
					    struct error *err);

/* For one that index_serves(): only its stamp, recipe and problems change. */
MUST_CHECK bool index_record_damaged_package(struct index *index, const struct origin *package,
					     int64_t recipe, const char *cause, struct error *err);
