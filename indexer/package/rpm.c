#include "indexer/package/rpm.h"

#include <inttypes.h>

enum {
	LEAD_SIZE = 96,
	INTRO_SIZE = 16,
	INDEX_ENTRY_SIZE = 16,
};

bool rpm_has_magic(struct bytes head)
{
	return bytes_start_with(head, BYTES_LITERAL("\xed\xab\xee\xdb"));
}

static bool skip_header(struct region package, uint64_t *offset, struct error *err)
{
	uint8_t intro[INTRO_SIZE];

	if (!region_read(package, *offset, intro, sizeof intro, err))
		return false;
	if (!bytes_start_with(BYTES_OF(intro), BYTES_LITERAL("\x8e\xad\xe8\x01")))
		return fail(err, ERR_BAD_INPUT, "no rpm header at offset 0x%" PRIx64, *offset);

	uint64_t size = INTRO_SIZE + load_uint(intro + 8, 4, true) * INDEX_ENTRY_SIZE +
			load_uint(intro + 12, 4, true);
	if (!range_fits(*offset, size, package.size))
		return fail(err, ERR_BAD_INPUT, "truncated rpm header at offset 0x%" PRIx64,
			    *offset);
	*offset += size;
	return true;
}

bool rpm_find_payload(struct region package, struct region *payload, struct error *err)
{
	uint64_t offset = LEAD_SIZE;

	if (!skip_header(package, &offset, err))
		return false;
	offset = align_up(offset, 8);
	if (!skip_header(package, &offset, err))
		return false;
	if (offset == package.size)
		return fail(err, ERR_BAD_INPUT, "truncated: the rpm has no payload");
	*payload = (struct region){ package.fd, package.offset + offset, package.size - offset };
	return true;
}
