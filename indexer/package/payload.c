#include "indexer/package/payload.h"

#include <sys/param.h>

#include "indexer/package/deb.h"
#include "indexer/package/rpm.h"

enum {
	MAGIC_SIZE = 8
};

static bool read_magic(struct region region, uint8_t storage[MAGIC_SIZE], struct bytes *magic,
		       struct error *err)
{
	*magic = BYTES(storage, MIN(region.size, MAGIC_SIZE));
	return region_read(region, 0, storage, magic->size, err);
}

bool payload_locate(struct region package, struct payload *payload, struct error *err)
{
	uint8_t storage[MAGIC_SIZE];
	struct bytes magic;

	*payload = (struct payload){ .region = package };
	if (!package.size)
		return fail(err, ERR_BAD_INPUT, "the file is empty");
	if (!read_magic(package, storage, &magic, err))
		return false;
	if (deb_has_magic(magic) && !deb_find_part(package, "data.tar", &payload->region, err))
		return false;
	if (rpm_has_magic(magic) && !rpm_find_payload(package, &payload->region, err))
		return false;
	if (!read_magic(payload->region, storage, &magic, err))
		return false;
	payload->compression = compression_detect(magic);
	return true;
}
