#include "indexer/package/payload.h"

#include <sys/param.h>

#include "indexer/package/deb.h"
#include "indexer/package/rpm.h"

enum {
	MAGIC_SIZE = COMPRESSION_MAGIC_MAX
};

static bool read_magic(struct region region, uint8_t storage[MAGIC_SIZE], struct bytes *magic,
		       struct error *err)
{
	*magic = BYTES(storage, MIN(region.size, MAGIC_SIZE));
	return region_read(region, 0, storage, magic->size, err);
}

bool wrapping_detect(struct region package, enum wrapping *wrapping, struct error *err)
{
	uint8_t storage[MAGIC_SIZE];
	struct bytes magic;

	if (!read_magic(package, storage, &magic, err))
		return false;
	*wrapping = deb_has_magic(magic)   ? WRAPPING_DEB
		    : rpm_has_magic(magic) ? WRAPPING_RPM
					   : WRAPPING_NONE;
	return true;
}

bool payload_locate(struct region package, struct payload *payload, struct error *err)
{
	struct region *region = &payload->region;
	uint8_t storage[MAGIC_SIZE];
	struct bytes magic;

	*payload = (struct payload){ .region = package };
	if (!package.size)
		return fail(err, ERR_BAD_INPUT, "the file is empty");
	if (!wrapping_detect(package, &payload->wrapping, err) ||
	    (payload->wrapping == WRAPPING_DEB &&
	     !deb_find_part(package, "data.tar", region, err)) ||
	    (payload->wrapping == WRAPPING_RPM && !rpm_find_payload(package, region, err)) ||
	    !read_magic(*region, storage, &magic, err))
		return false;
	if (bytes_start_with(magic, BYTES_LITERAL("ADB.")) ||
	    bytes_start_with(magic, BYTES_LITERAL("ADBd")) ||
	    bytes_start_with(magic, BYTES_LITERAL("ADBc")))
		return fail(err, ERR_UNSUPPORTED, "version 3 of Alpine's format is not supported");
	payload->compression = compression_detect(magic);
	payload->is_zip = bytes_start_with(magic, BYTES_LITERAL("PK\3\4")) ||
			  bytes_start_with(magic, BYTES_LITERAL("PK\5\6"));
	return true;
}
