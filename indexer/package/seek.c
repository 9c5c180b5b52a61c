#include "indexer/package/seek.h"

#include <lzma.h>
#include <sys/param.h>

enum {
	XZ_INDEX_MEMORY_MAX = 64 << 20
};

static bool read_spliced(struct reader *self, void *to, size_t capacity, size_t *got,
			 struct error *err)
{
	struct spliced_reader *spliced = (struct spliced_reader *)self;
	struct reader *from =
		spliced->first.rest.size ? &spliced->first.reader : &spliced->second.reader;

	return from->read(from, to, capacity, got, err);
}

static void index_free(lzma_index *index)
{
	lzma_index_end(index, NULL);
}
DEFINE_AUTO_FREE(lzma_index, index_free)

/* NULL if it cannot be read, which decompressing from the start will then explain. */
static lzma_index *read_xz_index(struct region region)
{
	SCOPED(lzma_end) lzma_stream decoder = LZMA_STREAM_INIT;
	lzma_index *index = NULL;
	lzma_ret status =
		lzma_file_info_decoder(&decoder, &index, XZ_INDEX_MEMORY_MAX, region.size);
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
			decoder.avail_in = MIN(sizeof chunk, region.size - position);
			if (!region_read(region, position, chunk, decoder.avail_in, &ignored))
				return NULL;
			position += decoder.avail_in;
		}
		status = lzma_code(&decoder, LZMA_RUN);
	}
	return status == LZMA_STREAM_END ? index : NULL;
}

static struct region_reader part_of(struct region whole, uint64_t offset, uint64_t size)
{
	return region_reader_over((struct region){ whole.fd, whole.offset + offset, size });
}

/*
 * The stream's header followed by any run of its blocks decodes like a stream that was cut off
 * after them, so the ordinary decoder serves, threads and all. Returns how many blocks that is.
 */
static uint64_t narrow_to_blocks(struct seeker *seeker, struct region xz, uint64_t offset,
				 uint64_t size)
{
	AUTO(index_free) lzma_index *index = read_xz_index(xz);
	lzma_index_iter first, last;

	if (!index)
		return UINT64_MAX;
	lzma_index_iter_init(&first, index);
	lzma_index_iter_init(&last, index);
	if (lzma_index_iter_locate(&first, offset) ||
	    lzma_index_iter_locate(&last, offset + MAX(size, 1) - 1) ||
	    first.stream.number != last.stream.number)
		return UINT64_MAX;

	uint64_t start = first.block.compressed_file_offset;
	seeker->packed.first = part_of(xz, first.stream.compressed_offset, LZMA_STREAM_HEADER_SIZE);
	seeker->packed.second = part_of(
		xz, start, last.block.compressed_file_offset + last.block.total_size - start);
	seeker->position = first.block.uncompressed_file_offset;
	seeker->end = last.block.uncompressed_file_offset + last.block.uncompressed_size;
	return last.block.number_in_file - first.block.number_in_file + 1;
}

static bool read_selected(struct reader *self, void *to, size_t capacity, size_t *got,
			  struct error *err)
{
	struct seeker *seeker = (struct seeker *)self;

	*got = 0;
	if (!seeker->selected)
		return true;
	if (!seeker->unpacked->read(seeker->unpacked, to, MIN(capacity, seeker->selected), got,
				    err))
		return false;
	seeker->position += *got;
	seeker->selected -= *got;
	return *got || fail(err, ERR_BAD_INPUT, "the archive ends early");
}

bool seeker_init(struct seeker *seeker, const struct payload *payload, uint64_t offset,
		 uint64_t size, unsigned threads, struct error *err)
{
	struct region region = payload->region;

	*seeker = (struct seeker){
		.reader.read = read_selected,
		.end = UINT64_MAX,
		.packed = { .reader.read = read_spliced, .second = region_reader_over(region) },
	};
	if (payload->compression == COMPRESSION_XZ) {
		uint64_t blocks = narrow_to_blocks(seeker, region, offset, size);

		threads = (unsigned)MIN(threads, blocks);
	} else if (payload->compression == COMPRESSION_NONE &&
		   range_fits(offset, size, region.size)) {
		seeker->packed.second = part_of(region, offset, size);
		seeker->position = offset;
		seeker->end = offset + size;
	}
	return decompressor_new(payload->compression, &seeker->packed.reader, threads,
				&seeker->unpacked, err);
}

void seeker_fini(struct seeker *seeker)
{
	reader_free(TAKE(seeker->unpacked));
}

bool seeker_select(struct seeker *seeker, uint64_t offset, uint64_t size, struct error *err)
{
	if (offset < seeker->position)
		return fail(err, ERR_BAD_INPUT, "members of the archive overlap");
	seeker->selected = offset - seeker->position;
	if (!reader_copy(&seeker->reader, seeker->selected, NULL, err))
		return false;
	seeker->selected = size;
	return true;
}
