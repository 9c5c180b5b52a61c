/*
 * Applies hunks as `patch -F0` does: a hunk may lie at other lines than it says, but all of its
 * context must be there, byte for byte.
 */
#pragma once

#include "indexer/package/unified_diff.h"

/*
 * Appends the changed `text` to `out`. ERR_BAD_INPUT names the hunk that does not fit. Each line
 * that is read or compared counts against *steps, and running out is ERR_LIMIT.
 */
MUST_CHECK bool hunks_apply(const struct file_diff *diff, struct bytes text, uint64_t *steps,
			    struct buffer *out, struct error *err);
