#include "server/http/recode.h"

#define ZLIB_CONST
#include <sys/param.h>
#include <zlib.h>
#include <zstd.h>

enum {
	/* Each block takes an HTTP thread a millisecond at most. */
	PLAIN_BLOCK_SIZE = 256 << 10,
	INPUT_SIZE = 32 << 10,
	GZIP_WRAPPER = 16,
	GZIP_MEMORY_LEVEL = 8,
	GZIP_MEMORY = 300 << 10,
	/* Windows and buffers, which a shorter file does not touch all of. */
	ZSTD_DECODER_MEMORY = 3 << 19,
	ZSTD_ENCODER_MEMORY = 7 << 19,
};

struct recoder {
	struct stored entry;
	struct stored_reader reader;
	z_stream gzip;
	ZSTD_CCtx *zstd;
	ZSTD_inBuffer unread; /* of `input`, by `zstd` */
	bool has_ended;
	uint8_t input[INPUT_SIZE];
};

static void recoder_free(void *context)
{
	struct recoder *recoder = context;

	deflateEnd(&recoder->gzip);
	ZSTD_freeCCtx(recoder->zstd);
	stored_reader_fini(&recoder->reader);
	stored_fini(&recoder->entry);
	free(recoder);
}

static ssize_t read_plain(void *context, uint64_t position, char *to, size_t capacity)
{
	struct recoder *recoder = context;
	struct error err;
	size_t got;

	if (!reader_fill(recoder->reader.plain, to, capacity, &got, &err) || !got)
		return MHD_CONTENT_READER_END_WITH_ERROR;
	return (ssize_t)got;
}

static ssize_t read_gzip(void *context, uint64_t position, char *to, size_t capacity)
{
	struct recoder *recoder = context;
	z_stream *gzip = &recoder->gzip;
	struct error err;

	gzip->next_out = (Bytef *)to;
	gzip->avail_out = (uInt)capacity;
	while (gzip->avail_out == capacity) {
		if (recoder->has_ended)
			return MHD_CONTENT_READER_END_OF_STREAM;
		if (!gzip->avail_in) {
			size_t got;

			if (!reader_fill(recoder->reader.plain, recoder->input,
					 sizeof recoder->input, &got, &err))
				return MHD_CONTENT_READER_END_WITH_ERROR;
			gzip->next_in = recoder->input;
			gzip->avail_in = (uInt)got;
		}
		recoder->has_ended =
			deflate(gzip, gzip->avail_in ? Z_NO_FLUSH : Z_FINISH) == Z_STREAM_END;
	}
	return (ssize_t)(capacity - gzip->avail_out);
}

static ssize_t read_zstd(void *context, uint64_t position, char *to, size_t capacity)
{
	struct recoder *recoder = context;
	ZSTD_inBuffer *in = &recoder->unread;
	ZSTD_outBuffer out = { .size = capacity };
	struct error err;

	out.dst = to;
	while (!out.pos) {
		if (recoder->has_ended)
			return MHD_CONTENT_READER_END_OF_STREAM;
		if (in->pos == in->size) {
			*in = (ZSTD_inBuffer){ recoder->input };
			if (!reader_fill(recoder->reader.plain, recoder->input,
					 sizeof recoder->input, &in->size, &err))
				return MHD_CONTENT_READER_END_WITH_ERROR;
		}

		size_t left = ZSTD_compressStream2(recoder->zstd, &out, in,
						   in->size ? ZSTD_e_continue : ZSTD_e_end);
		if (ZSTD_isError(left))
			return MHD_CONTENT_READER_END_WITH_ERROR;
		recoder->has_ended = !in->size && !left;
	}
	return (ssize_t)out.pos;
}

static struct MHD_Response *create_response(struct recoder *recoder, enum coding coding)
{
	if (coding == CODING_IDENTITY)
		return MHD_create_response_from_callback(recoder->entry.plain_size,
							 PLAIN_BLOCK_SIZE, read_plain, recoder,
							 recoder_free);
	if (coding == CODING_ZSTD ? !(recoder->zstd = ZSTD_createCCtx())
				  : deflateInit2(&recoder->gzip, Z_BEST_SPEED, Z_DEFLATED,
						 MAX_WBITS + GZIP_WRAPPER, GZIP_MEMORY_LEVEL,
						 Z_DEFAULT_STRATEGY) != Z_OK)
		return NULL;
	return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, INPUT_SIZE,
						 coding == CODING_ZSTD ? read_zstd : read_gzip,
						 recoder, recoder_free);
}

uint64_t recode_memory(const struct stored *entry, enum coding coding)
{
	uint64_t size = entry->plain_size;
	uint64_t decoder =
		entry->encoding == ENCODING_ZSTD ? MIN(2 * size, ZSTD_DECODER_MEMORY) : 0;

	return sizeof(struct recoder) + decoder +
	       (coding == CODING_IDENTITY ? MIN(size, PLAIN_BLOCK_SIZE)
		: coding == CODING_GZIP   ? GZIP_MEMORY
					  : ZSTD_ENCODER_MEMORY);
}

struct MHD_Response *recode_response(struct stored *entry, enum coding coding)
{
	struct recoder *recoder = calloc(1, sizeof *recoder);
	struct MHD_Response *response = NULL;
	struct error err;

	if (!recoder)
		return NULL;
	recoder->entry = stored_take(entry);
	if (stored_reader_init(&recoder->reader, &recoder->entry, &err))
		response = create_response(recoder, coding);
	if (!response)
		recoder_free(recoder);
	return response;
}
