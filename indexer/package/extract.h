/*
 * Makes a member's store entry again, from its package. What had to be decompressed on the way is
 * not wasted: the neighbours in it follow, for as long as the store wants them. This parses files,
 * so a server calls it only in its workers.
 */
#pragma once

#include "indexer/package/prepare.h"

/* How far to either side of a member its neighbours may lie: one block of Debian's kernels. */
enum {
	EXTRACT_REACH = 24 << 20
};

/* Plain data. */
struct extraction {
	struct member member;
	uint32_t view; /* enum view: original or portable */
};
DEFINE_ARRAY(extraction);

/*
 * `source` is the archive that holds the member, or the member itself if `loose`. `neighbours` are
 * in rising order of offset. Bytes that differ from those scanned are ERR_CONFLICT.
 */
MUST_CHECK bool extract_member(struct region source, bool loose, const struct extraction *target,
			       const struct extraction *neighbours, size_t neighbour_count,
			       struct preparer *preparer, struct error *err);

struct store_key extraction_key(const struct extraction *extraction);

/* A nested archive is kept plain, to seek in it. */
static inline enum encoding extraction_encoding(const struct member *member)
{
	return member->form == MEMBER_ARCHIVE ? ENCODING_PLAIN : ENCODING_ZSTD;
}
