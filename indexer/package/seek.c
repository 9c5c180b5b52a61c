#include "indexer/package/seek.h"

#include <sys/param.h>

#include "indexer/package/xz_reader.h"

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
	SCOPED(xz_blocks_fini) struct xz_blocks blocks = { 0 };
	struct region region = payload->region;

	*seeker = (struct seeker){ .reader.read = read_selected, .end = UINT64_MAX };
	if (payload->compression == COMPRESSION_XZ &&
	    xz_blocks_init(&blocks, region, offset, size)) {
		seeker->position = blocks.start;
		seeker->end = blocks.end;
		return xz_reader_new(&blocks, threads, &seeker->unpacked, err);
	}
	if (payload->compression == COMPRESSION_NONE && range_fits(offset, size, region.size)) {
		region = (struct region){ region.fd, region.offset + offset, size };
		seeker->position = offset;
		seeker->end = offset + size;
	}
	seeker->packed = region_reader_over(region);
	return decompressor_new(payload->compression, &seeker->packed.reader, &seeker->unpacked,
				err);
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
