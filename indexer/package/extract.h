/*
 * Makes a member's store entry again, from its package. What had to be decompressed on the way is
 * not wasted: the neighbours in it follow, for as long as the store wants them. This parses files,
 * so a server calls it only in its workers.
 */
#pragma once

#include "indexer/package/prepare.h"
#include "indexer/store/extraction.h"

/*
 * `source` is the archive that holds the member, or the member itself if `loose`. `neighbours` are
 * in rising order of offset. Bytes that differ from those scanned are ERR_CONFLICT.
 */
MUST_CHECK bool extract_member(struct region source, bool loose, const struct extraction *target,
			       const struct extraction *neighbours, size_t neighbour_count,
			       struct preparer *preparer, struct error *err);
