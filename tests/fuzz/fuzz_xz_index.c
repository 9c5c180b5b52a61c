/*
 * Seeking in xz: the input is an offset and a size, two bytes each, and then the file. Wherever the
 * file decodes from its start, seeking must give the same bytes.
 */
#include "tests/fuzz/fuzz.h"

#include "base/cursor.h"
#include "indexer/package/seek.h"

enum {
	REACH = 1 << 17
};

static bool decode_whole(struct region xz, uint8_t plain[REACH], size_t *size)
{
	struct region_reader packed = region_reader_over(xz);
	AUTO(reader_free) struct reader *in = NULL;
	struct error err;

	return decompressor_new(COMPRESSION_XZ, &packed.reader, &in, &err) &&
	       reader_fill(in, plain, REACH, size, &err) && *size < REACH;
}

static bool decode_part(struct region xz, uint64_t offset, size_t size, uint8_t part[REACH])
{
	struct payload payload = { .region = xz, .compression = COMPRESSION_XZ };
	SCOPED(seeker_fini) struct seeker seeker = { 0 };
	struct error err;
	size_t got;

	return seeker_init(&seeker, &payload, offset, size, 1 + size % 2, &err) &&
	       seeker_select(&seeker, offset, size, &err) &&
	       reader_fill(&seeker.reader, part, REACH, &got, &err) && got == size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static uint8_t whole[REACH], part[REACH];
	struct cursor c = cursor_over("input", BYTES(data, size), false);
	size_t offset = cursor_u16(&c), length = cursor_u16(&c), whole_size;

	if (c.failed)
		return 0;

	struct region xz = fuzz_file(data + c.offset, cursor_remaining(&c));
	bool found = decode_part(xz, offset, length, part);
	if (decode_whole(xz, whole, &whole_size) && range_fits(offset, length, whole_size) &&
	    (!found || memcmp(whole + offset, part, length) != 0))
		abort();
	close(xz.fd);
	return 0;
}
