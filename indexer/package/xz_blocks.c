#include "indexer/package/xz_blocks.h"

#include <sys/param.h>

/* Enough for a million blocks. */
enum {
	INDEX_MEMORY_MAX = 16 << 20
};

static void index_free(lzma_index *index)
{
	lzma_index_end(index, NULL);
}
DEFINE_AUTO_FREE(lzma_index, index_free)

/* NULL if it cannot be read. */
static lzma_index *read_index(struct region xz)
{
	SCOPED(lzma_end) lzma_stream decoder = LZMA_STREAM_INIT;
	lzma_index *index = NULL;
	lzma_ret status = lzma_file_info_decoder(&decoder, &index, INDEX_MEMORY_MAX, xz.size);
	uint64_t position = 0;
	struct error ignored;
	uint8_t chunk[8192];

	while (status == LZMA_OK || status == LZMA_SEEK_NEEDED) {
		if (status == LZMA_SEEK_NEEDED) {
			position = decoder.seek_pos;
			decoder.avail_in = 0;
		}
		if (!decoder.avail_in) {
			decoder.next_in = chunk;
			decoder.avail_in = MIN(sizeof chunk, xz.size - position);
			if (!region_read(xz, position, chunk, decoder.avail_in, &ignored))
				return NULL;
			position += decoder.avail_in;
		}
		status = lzma_code(&decoder, LZMA_RUN);
	}
	return status == LZMA_STREAM_END ? index : NULL;
}

bool xz_blocks_init(struct xz_blocks *blocks, struct region xz, uint64_t offset, uint64_t size)
{
	AUTO(index_free) lzma_index *index = read_index(xz);
	lzma_index_iter at;

	*blocks = (struct xz_blocks){ 0 };
	if (!index)
		return false;
	lzma_index_iter_init(&at, index);
	if (lzma_index_iter_locate(&at, offset))
		return false;
	blocks->start = at.block.uncompressed_file_offset;
	do {
		struct xz_block block = {
			.packed = { xz.fd, xz.offset + at.block.compressed_file_offset,
				    at.block.total_size },
			.unpadded_size = at.block.unpadded_size,
			.size = at.block.uncompressed_size,
			.check = at.stream.flags->check,
		};

		array_push(&blocks->list, block);
		blocks->end = at.block.uncompressed_file_offset + block.size;
	} while (blocks->end - offset < size && !lzma_index_iter_next(&at, LZMA_INDEX_ITER_BLOCK));
	return !blocks->list.failed;
}

void xz_blocks_fini(struct xz_blocks *blocks)
{
	array_fini(&blocks->list);
}

static bool check_status(lzma_ret status, struct error *err)
{
	if (status == LZMA_MEM_ERROR)
		return fail(err, ERR_NO_MEMORY, "out of memory for xz data");
	return status == LZMA_OK || status == LZMA_STREAM_END ||
	       fail(err, ERR_BAD_INPUT, "bad xz data: corrupt");
}

static bool read_block(struct reader *self, void *to, size_t capacity, size_t *got,
		       struct error *err)
{
	struct xz_decoder *decoder = (struct xz_decoder *)self;
	struct reader *packed = &decoder->packed.reader;
	lzma_stream *stream = &decoder->stream;

	stream->next_out = to;
	stream->avail_out = capacity;
	while (decoder->in_block && stream->avail_out == capacity) {
		if (!stream->avail_in) {
			stream->next_in = decoder->input;
			if (!packed->read(packed, decoder->input, sizeof decoder->input,
					  &stream->avail_in, err))
				return false;
		}

		/* Running out of input is an error of its own on the second try. */
		lzma_ret status = lzma_code(stream, LZMA_RUN);
		if (!check_status(status, err))
			return false;
		decoder->in_block = status != LZMA_STREAM_END;
	}
	*got = capacity - stream->avail_out;
	return true;
}

/* Holds the header to what the index says; liblzma then holds the data to the header. */
static lzma_ret start_block(struct xz_decoder *decoder, const struct xz_block *block)
{
	lzma_filter filters[LZMA_FILTERS_MAX + 1];
	lzma_block *header = &decoder->header;

	header->filters = filters;

	lzma_ret status = lzma_block_header_decode(header, NULL, decoder->input);
	if (status == LZMA_OK) {
		bool agrees = header->uncompressed_size == LZMA_VLI_UNKNOWN ||
			      header->uncompressed_size == block->size;

		header->uncompressed_size = block->size;
		status = agrees ? lzma_block_compressed_size(header, block->unpadded_size)
				: LZMA_DATA_ERROR;
		if (status == LZMA_OK)
			status = lzma_block_decoder(&decoder->stream, header);
		lzma_filters_free(filters, NULL);
	}
	header->filters = NULL;
	return status;
}

bool xz_decoder_begin(struct xz_decoder *decoder, const struct xz_block *block, struct error *err)
{
	struct reader *packed = &decoder->packed.reader;
	size_t got;

	decoder->reader.read = read_block;
	decoder->packed = region_reader_over(block->packed);
	if (!packed->read(packed, decoder->input, sizeof decoder->input, &got, err))
		return false;

	uint32_t header_size = lzma_block_header_size_decode(decoder->input[0]);
	decoder->header =
		(lzma_block){ .version = 1, .header_size = header_size, .check = block->check };
	if (!check_status(header_size <= got ? start_block(decoder, block) : LZMA_DATA_ERROR, err))
		return false;
	decoder->stream.next_in = decoder->input + header_size;
	decoder->stream.avail_in = got - header_size;
	decoder->in_block = true;
	return true;
}

void xz_decoder_fini(struct xz_decoder *decoder)
{
	lzma_end(&decoder->stream);
}
