/* Bytes in small zstd blocks, each of which is unpacked when it is first read, and then kept. */
#pragma once

#include <zstd.h>

#include "inspector/packed/table.h"

enum {
	BLOCK_SIZE = 8 << 10
};

/* It borrows its bytes and `zstd`. A zeroed struct is empty. */
struct packed_blocks {
	uint64_t size; /* unpacked */
	bool damaged;  /* some read has failed */

	/* The rest is private. */
	struct packed_table ends;
	struct bytes stored;
	ZSTD_DCtx *zstd;
	uint8_t *unpacked; /* room for all, which takes memory only where it is written */
	bool *is_unpacked;
};

/* Without `zstd` the bytes are stored as they are. */
void packed_blocks_write(const struct buffer *plain, ZSTD_CCtx *zstd, struct buffer *out);

/*
 * Reads only the head; a malformed one fails `c`. `zstd` may be NULL if it was so for writing.
 * Call packed_blocks_fini() in any case.
 */
MUST_CHECK bool packed_blocks_open(struct packed_blocks *blocks, struct cursor *c, ZSTD_DCtx *zstd,
				   struct error *err);
void packed_blocks_fini(struct packed_blocks *blocks);

/* What these give is good until packed_blocks_fini(). It is NULL if the blocks are damaged. */
const uint8_t *packed_blocks_read(struct packed_blocks *blocks, uint64_t offset, uint64_t size);
const char *packed_blocks_string(struct packed_blocks *blocks, uint64_t offset);
