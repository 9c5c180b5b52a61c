/* A member that is to be made into a store entry. */
#pragma once

#include "indexer/store/entry.h"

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

static inline struct store_key extraction_key(const struct extraction *extraction)
{
	return store_key_of(&extraction->member, &(struct variant){ .view = extraction->view });
}

/* A nested archive is kept plain, to seek in it. */
static inline enum encoding extraction_encoding(const struct member *member)
{
	return member->form == MEMBER_ARCHIVE ? ENCODING_PLAIN : ENCODING_ZSTD;
}
