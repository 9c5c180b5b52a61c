/*
 * Reading from the middle of a payload. Uncompressed bytes are reached directly and multi-block xz
 * at the nearest block; anything else is decompressed from its start.
 */
#pragma once

#include "indexer/package/payload.h"

/* It must not be moved. Offsets are in the decompressed payload. */
struct seeker {
	struct reader reader;
	uint64_t position; /* of the next byte to be read */
	uint64_t end;      /* of what can be read, which may be UINT64_MAX */

	uint64_t selected; /* bytes left to give */
	struct reader *unpacked;
	struct region_reader packed;
};

/* Starts at or before `offset`, and reaches at least `size` bytes past it. */
MUST_CHECK bool seeker_init(struct seeker *seeker, const struct payload *payload, uint64_t offset,
			    uint64_t size, unsigned threads, struct error *err);
void seeker_fini(struct seeker *seeker);

/* Moves forward to `offset`, after which the reader gives `size` bytes and ends. */
MUST_CHECK bool seeker_select(struct seeker *seeker, uint64_t offset, uint64_t size,
			      struct error *err);
