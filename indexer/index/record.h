/* Turns what a scan found into rows. */
#pragma once

#include "indexer/index/packages.h"

/* Replaces all that is known of the package with scan_records.h records, in one transaction. */
MUST_CHECK bool index_record(struct index *index, const struct origin *package, int64_t recipe,
			     struct bytes records, struct error *err);
