#include "base/decompress.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <lzma.h>
#include <sys/param.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/lz4_reader.h"

enum {
	INPUT_SIZE = 128 << 10,
	STEP_MAX = 1 << 30, /* zlib and bzip2 count in 32 bits */
};

struct decompressor {
	struct reader reader;
	const struct codec *codec;
	struct reader *source;
	int zstd_window_log;
	bool source_ended;
	bool is_single;
	bool has_begun;
	bool in_stream; /* between codec->begin and codec->end */
	struct bytes pending;
	union {
		z_stream zlib;
		bz_stream bzip2;
		lzma_stream lzma;
		ZSTD_DStream *zstd;
	};
	uint8_t input[INPUT_SIZE];
};

/* One call into a library. The codec reduces both counts by what it used. */
struct step {
	const uint8_t *in;
	size_t in_left;
	uint8_t *out;
	size_t out_left;
	bool stream_ended;
};

struct codec {
	const char *name;
	struct bytes magic;
	bool (*begin)(struct decompressor *d);
	/* Returns NULL, or what is wrong with the data. */
	const char *(*step)(struct decompressor *d, struct step *step);
	void (*end)(struct decompressor *d);
};

/* What a step returns when the data asks for a larger window than we can allocate. */
static const char no_memory[] = "out of memory";

static bool zlib_begin(struct decompressor *d)
{
	enum {
		DETECT_GZIP_OR_ZLIB = 32
	};

	d->zlib = (z_stream){ 0 };
	return inflateInit2(&d->zlib, MAX_WBITS + DETECT_GZIP_OR_ZLIB) == Z_OK;
}

static const char *zlib_step(struct decompressor *d, struct step *step)
{
	d->zlib.next_in = step->in;
	d->zlib.avail_in = (uInt)step->in_left;
	d->zlib.next_out = step->out;
	d->zlib.avail_out = (uInt)step->out_left;

	int status = inflate(&d->zlib, Z_NO_FLUSH);
	step->in_left = d->zlib.avail_in;
	step->out_left = d->zlib.avail_out;
	step->stream_ended = status == Z_STREAM_END;
	if (status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR)
		return NULL;
	return d->zlib.msg ? d->zlib.msg : zError(status);
}

static void zlib_end(struct decompressor *d)
{
	inflateEnd(&d->zlib);
}

static bool bzip2_begin(struct decompressor *d)
{
	d->bzip2 = (bz_stream){ 0 };
	return BZ2_bzDecompressInit(&d->bzip2, 0, 0) == BZ_OK;
}

static const char *bzip2_step(struct decompressor *d, struct step *step)
{
	d->bzip2.next_in = (char *)step->in;
	d->bzip2.avail_in = (unsigned)step->in_left;
	d->bzip2.next_out = (char *)step->out;
	d->bzip2.avail_out = (unsigned)step->out_left;

	int status = BZ2_bzDecompress(&d->bzip2);
	step->in_left = d->bzip2.avail_in;
	step->out_left = d->bzip2.avail_out;
	step->stream_ended = status == BZ_STREAM_END;
	return status == BZ_OK || status == BZ_STREAM_END ? NULL : "corrupt";
}

static void bzip2_end(struct decompressor *d)
{
	BZ2_bzDecompressEnd(&d->bzip2);
}

/* liblzma's own memory limit is off: the process's limit covers every codec alike. */
static bool xz_begin(struct decompressor *d)
{
	d->lzma = (lzma_stream)LZMA_STREAM_INIT;
	return lzma_stream_decoder(&d->lzma, UINT64_MAX, 0) == LZMA_OK;
}

static bool lzma_begin(struct decompressor *d)
{
	d->lzma = (lzma_stream)LZMA_STREAM_INIT;
	return lzma_alone_decoder(&d->lzma, UINT64_MAX) == LZMA_OK;
}

static const char *lzma_step(struct decompressor *d, struct step *step)
{
	d->lzma.next_in = step->in;
	d->lzma.avail_in = step->in_left;
	d->lzma.next_out = step->out;
	d->lzma.avail_out = step->out_left;

	lzma_ret status = lzma_code(&d->lzma, d->source_ended ? LZMA_FINISH : LZMA_RUN);
	step->in_left = d->lzma.avail_in;
	step->out_left = d->lzma.avail_out;
	step->stream_ended = status == LZMA_STREAM_END;
	if (status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR)
		return NULL;
	if (status == LZMA_OPTIONS_ERROR || status == LZMA_FORMAT_ERROR)
		return "a header that liblzma does not support";
	return status == LZMA_MEM_ERROR ? no_memory : "corrupt";
}

static void lzma_finish(struct decompressor *d)
{
	lzma_end(&d->lzma);
}

static bool zstd_begin(struct decompressor *d)
{
	d->zstd = ZSTD_createDStream();
	if (d->zstd)
		ZSTD_DCtx_setParameter(d->zstd, ZSTD_d_windowLogMax, d->zstd_window_log);
	return d->zstd != NULL;
}

static const char *zstd_step(struct decompressor *d, struct step *step)
{
	ZSTD_inBuffer in = { step->in, step->in_left, 0 };
	ZSTD_outBuffer out = { step->out, step->out_left, 0 };
	size_t status = ZSTD_decompressStream(d->zstd, &out, &in);

	step->in_left -= in.pos;
	step->out_left -= out.pos;
	step->stream_ended = status == 0;
	if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
		return no_memory;
	return ZSTD_isError(status) ? ZSTD_getErrorName(status) : NULL;
}

static void zstd_end(struct decompressor *d)
{
	ZSTD_freeDStream(d->zstd);
}

#define MAGIC(text) { (const uint8_t *)(text), sizeof(text) - 1 }

static const struct codec codecs[] = {
	[COMPRESSION_GZIP] = { "gzip", MAGIC("\x1f\x8b\x08"), zlib_begin, zlib_step, zlib_end },
	[COMPRESSION_BZIP2] = { "bzip2", MAGIC("BZh"), bzip2_begin, bzip2_step, bzip2_end },
	[COMPRESSION_XZ] = { "xz", MAGIC("\3757zXZ\0"), xz_begin, lzma_step, lzma_finish },
	[COMPRESSION_LZMA] = { "lzma", { 0 }, lzma_begin, lzma_step, lzma_finish },
	[COMPRESSION_ZSTD] = { "zstd", MAGIC("\x28\xb5\x2f\xfd"), zstd_begin, zstd_step, zstd_end },
	[COMPRESSION_ZLIB] = { "zlib", { 0 }, zlib_begin, zlib_step, zlib_end },
};

/*
 * lzma has no magic number. Its header is a byte of properties, the dictionary's size, and the
 * data's or all ones; the data starts with a zero. A round dictionary size has a zero byte with
 * others after it, which the name at the start of a tar never has.
 */
static bool looks_like_lzma(struct bytes head)
{
	enum {
		PROPERTIES_MAX = (4 * 5 + 4) * 9 + 8,
		SIZE_BITS_MAX = 40,
	};

	if (head.size < 8 || head.data[0] > PROPERTIES_MAX)
		return false;

	bool is_whole = head.size >= COMPRESSION_MAGIC_MAX;
	uint64_t dictionary = load_uint(head.data + 1, 4, false);
	uint64_t size = load_uint(head.data + 5, is_whole ? 8 : 3, false);
	if (is_whole && head.data[13])
		return false;
	if (size == (is_whole ? UINT64_MAX : 0xffffff))
		return true;
	return dictionary && (dictionary % 256 == 0 || dictionary == UINT32_MAX) &&
	       (!is_whole || (size && size >> SIZE_BITS_MAX == 0));
}

enum compression compression_detect(struct bytes head)
{
	enum {
		LZ4_FRAME = 0x184d2204,
		LZ4_LEGACY = 0x184c2102,
	};
	uint64_t magic = head.size < 4 ? 0 : load_uint(head.data, 4, false);

	for (size_t i = 0; i < COUNT_OF(codecs); i++)
		if (codecs[i].magic.size && bytes_start_with(head, codecs[i].magic))
			return (enum compression)i;
	if ((magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
		return COMPRESSION_ZSTD;
	if (magic == LZ4_FRAME || magic == LZ4_LEGACY)
		return COMPRESSION_LZ4;
	return looks_like_lzma(head) ? COMPRESSION_LZMA : COMPRESSION_NONE;
}

static bool refill(struct decompressor *d, struct error *err)
{
	if (d->pending.size || d->source_ended)
		return true;
	d->pending.data = d->input;
	if (!d->source->read(d->source, d->input, sizeof d->input, &d->pending.size, err))
		return false;
	d->source_ended = !d->pending.size;
	return true;
}

static bool advance(struct decompressor *d, void *to, size_t capacity, size_t *got,
		    struct error *err)
{
	struct step step = { d->pending.data, d->pending.size, to, capacity, false };
	const char *damage = d->codec->step(d, &step);

	if (damage == no_memory)
		return fail(err, ERR_NO_MEMORY, "out of memory for %s data", d->codec->name);
	if (damage)
		return fail(err, ERR_BAD_INPUT, "bad %s data: %s", d->codec->name, damage);
	d->pending = BYTES(d->pending.data + d->pending.size - step.in_left, step.in_left);
	*got = capacity - step.out_left;
	if (step.stream_ended) {
		d->codec->end(d);
		d->in_stream = false;
	} else if (d->source_ended && !*got) {
		return fail(err, ERR_BAD_INPUT, "truncated %s data", d->codec->name);
	}
	return true;
}

static bool read_decompressed(struct reader *self, void *to, size_t capacity, size_t *got,
			      struct error *err)
{
	struct decompressor *d = (struct decompressor *)self;

	for (*got = 0; !*got;) {
		if (!refill(d, err))
			return false;
		if (!d->in_stream) {
			if (d->source_ended || (d->is_single && d->has_begun))
				return true;
			/* xz and tape archives pad between and after streams with zeros. */
			if (d->has_begun && d->pending.data[0] == 0) {
				d->pending = BYTES(d->pending.data + 1, d->pending.size - 1);
				continue;
			}
			if (!d->codec->begin(d))
				return fail_no_memory(err);
			d->in_stream = d->has_begun = true;
		}
		if (!advance(d, to, MIN(capacity, STEP_MAX), got, err))
			return false;
	}
	return true;
}

static bool read_unchanged(struct reader *self, void *to, size_t capacity, size_t *got,
			   struct error *err)
{
	struct reader *source = ((struct decompressor *)self)->source;

	return source->read(source, to, capacity, got, err);
}

static void destroy(struct reader *self)
{
	struct decompressor *d = (struct decompressor *)self;

	if (d->in_stream)
		d->codec->end(d);
	free(d);
}

static bool create(enum compression compression, bool is_single, struct reader *source,
		   struct reader **out, struct error *err)
{
	if (compression == COMPRESSION_LZ4)
		return lz4_reader_new(source, out, err);

	struct decompressor *d = malloc(sizeof *d);
	if (!d)
		return fail_no_memory(err);
	memset(d, 0, offsetof(struct decompressor, input));
	d->reader.read = compression == COMPRESSION_NONE ? read_unchanged : read_decompressed;
	d->reader.destroy = destroy;
	d->codec = &codecs[compression];
	d->source = source;
	d->is_single = is_single;
	/* rpm's long mode can exceed the default window limit. */
	d->zstd_window_log = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound;
	*out = &d->reader;
	return true;
}

bool decompressor_new(enum compression compression, struct reader *source, struct reader **out,
		      struct error *err)
{
	return create(compression, false, source, out, err);
}

bool decompressor_new_single(enum compression compression, struct reader *source,
			     struct reader **out, struct error *err)
{
	return create(compression, true, source, out, err);
}

void decompressor_expect(struct reader *decompressor, uint64_t size)
{
	enum {
		USUAL_WINDOW_LOG = 27
	};

	if (decompressor->read != read_decompressed)
		return;

	int *log = &((struct decompressor *)decompressor)->zstd_window_log;
	while (*log > USUAL_WINDOW_LOG && size <= UINT64_C(1) << (*log - 1))
		--*log;
}
