/* Naming bytes by their hash. It guards against accidents, not against forgery. */
#pragma once

#include <xxhash.h>
/* The same hashes, with the widest vectors that the processor has. */
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

#include "base/stream.h"
#include "indexer/member.h"

static inline struct content content_of_bytes(struct bytes bytes)
{
	return (struct content){ XXH3_64bits(bytes.data, bytes.size), bytes.size };
}

/* Reads `in` to its end. */
MUST_CHECK bool content_of_stream(struct reader *in, struct content *content, struct error *err);

static inline bool content_equal(struct content a, struct content b)
{
	return a.digest == b.digest && a.size == b.size;
}
