/* The blocks of an xz file, each of which can be decoded without those before it. */
#pragma once

#include <lzma.h>

#include "base/stream.h"

struct xz_block {
	struct region packed; /* from its header to its checksum */
	uint64_t unpadded_size, size;
	lzma_check check;
};
DEFINE_ARRAY(xz_block);

/* A run of blocks. A zeroed struct is empty. */
struct xz_blocks {
	struct xz_block_array list;
	uint64_t start, end; /* of what they decode to, within the whole */
};

/*
 * Lists the blocks that hold `size` bytes at `offset`; with UINT64_MAX, all from there on. False if
 * the file's index does not tell, which decompressing from the start will then explain.
 */
bool xz_blocks_init(struct xz_blocks *blocks, struct region xz, uint64_t offset, uint64_t size);
void xz_blocks_fini(struct xz_blocks *blocks);

/* Decodes one block after another, reusing its memory. It starts zeroed, and must not be moved. */
struct xz_decoder {
	struct reader reader; /* gives the block, and ends only once its checksum has passed */
	bool in_block;
	struct region_reader packed;
	lzma_stream stream;
	lzma_block header;
	uint8_t input[64 << 10];
};

MUST_CHECK bool xz_decoder_begin(struct xz_decoder *decoder, const struct xz_block *block,
				 struct error *err);
void xz_decoder_fini(struct xz_decoder *decoder);
