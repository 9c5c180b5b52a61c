/*
 * Holds a whole file for random access without letting its size set our memory use: small contents
 * stay in memory, which is reused from one file to the next; large ones move to an unnamed file.
 */
#pragma once

#include "base/file.h"

struct spool {
	struct writer writer;          /* appends */
	const struct scratch *scratch; /* borrowed */
	uint8_t *data;                 /* the contents, writable; set by spool_seal() */
	size_t size;
	size_t memory_max; /* it may be lowered before the first append */

	struct buffer memory;
	int fd; /* -1 while the contents are in memory */
};

struct spool spool_in(const struct scratch *scratch);
void spool_fini(struct spool *spool);

/* Empties the spool for another file. */
void spool_reset(struct spool *spool);

/* Appends what `in` has left, but no more than `limit` bytes. `expected` is a hint, or 0. */
MUST_CHECK bool spool_fill(struct spool *spool, struct reader *in, uint64_t expected,
			   uint64_t limit, struct error *err);

/* Ends the appending, and sets `data`. */
MUST_CHECK bool spool_seal(struct spool *spool, struct error *err);

/* Moves the contents to an unnamed file, whose descriptor the caller then owns. */
MUST_CHECK bool spool_take_file(struct spool *spool, struct region *region, struct error *err);

static inline struct bytes spool_bytes(const struct spool *spool)
{
	return BYTES(spool->data, spool->size);
}
