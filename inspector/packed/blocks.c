#include "inspector/packed/blocks.h"

#include <sys/param.h>

enum {
	ZSTD_LEVEL = 3,
	FRAME_SIZE_MIN = 8, /* of any zstd frame */
};

/* The size, a table of where each block ends, and the blocks. No rows means no compression. */
void packed_blocks_write(const struct buffer *plain, ZSTD_CCtx *zstd, struct buffer *out)
{
	AUTO_ARRAY ARRAY(uint64_t) ends = { 0 };
	AUTO_BUFFER struct buffer frames = { 0 };

	for (size_t at = 0; zstd && at < plain->size && !frames.failed; at += BLOCK_SIZE) {
		uint8_t frame[ZSTD_COMPRESSBOUND(BLOCK_SIZE)];
		size_t size = ZSTD_compressCCtx(zstd, frame, sizeof frame, plain->data + at,
						MIN(BLOCK_SIZE, plain->size - at), ZSTD_LEVEL);

		/* There is room for any result, so only memory can be lacking. */
		frames.failed |= ZSTD_isError(size);
		buffer_append(&frames, frame, frames.failed ? 0 : size);
		array_push(&ends, frames.size);
	}
	out->failed |= plain->failed;
	buffer_append_uleb(out, plain->size);
	packed_table_write_array(&ends, out);
	part_put(out, zstd ? &frames : plain);
}

bool packed_blocks_open(struct packed_blocks *blocks, struct cursor *c, ZSTD_DCtx *zstd,
			struct error *err)
{
	uint64_t size = cursor_uleb(c);

	*blocks = (struct packed_blocks){ .zstd = zstd };
	packed_table_open(&blocks->ends, c, sizeof(uint64_t));
	blocks->stored = part_next(c);

	uint64_t count = blocks->ends.count;
	if (count)
		c->failed |= !size || size >= SIZE_MAX || (size - 1) / BLOCK_SIZE + 1 != count ||
			     count > blocks->stored.size / FRAME_SIZE_MIN;
	else
		c->failed |= size != blocks->stored.size;
	if (c->failed)
		return true;
	blocks->size = size;
	if (!count)
		return true;
	blocks->unpacked = malloc(size);
	blocks->is_unpacked = calloc(count, sizeof *blocks->is_unpacked);
	return (blocks->unpacked && blocks->is_unpacked) || fail_no_memory(err);
}

void packed_blocks_fini(struct packed_blocks *blocks)
{
	free(blocks->unpacked);
	free(blocks->is_unpacked);
	*blocks = (struct packed_blocks){ 0 };
}

static bool unpack(struct packed_blocks *blocks, uint64_t block)
{
	if (blocks->is_unpacked[block])
		return true;

	uint64_t start = block ? packed_cell(&blocks->ends, block - 1, 0) : 0;
	uint64_t stored_size = packed_cell(&blocks->ends, block, 0) - start;
	size_t size = MIN(BLOCK_SIZE, blocks->size - block * BLOCK_SIZE);

	blocks->is_unpacked[block] =
		range_fits(start, stored_size, blocks->stored.size) &&
		ZSTD_decompressDCtx(blocks->zstd, blocks->unpacked + block * BLOCK_SIZE, size,
				    blocks->stored.data + start, stored_size) == size;
	return blocks->is_unpacked[block];
}

const uint8_t *packed_blocks_read(struct packed_blocks *blocks, uint64_t offset, uint64_t size)
{
	bool is_whole = size && range_fits(offset, size, blocks->size);

	if (is_whole && !blocks->unpacked)
		return blocks->stored.data + offset;
	for (uint64_t i = offset / BLOCK_SIZE; is_whole && i * BLOCK_SIZE < offset + size; i++)
		is_whole = unpack(blocks, i);
	blocks->damaged |= !is_whole;
	return is_whole ? blocks->unpacked + offset : NULL;
}

const char *packed_blocks_string(struct packed_blocks *blocks, uint64_t offset)
{
	for (uint64_t at = offset;;) {
		size_t size = at < blocks->size
				      ? MIN(BLOCK_SIZE - at % BLOCK_SIZE, blocks->size - at)
				      : 0;
		const uint8_t *piece = packed_blocks_read(blocks, at, size);

		if (!piece)
			return NULL;
		if (memchr(piece, 0, size))
			return (const char *)piece - (at - offset);
		at += size;
	}
}
