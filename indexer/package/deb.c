#include "indexer/package/deb.h"

#include <ar.h>
#include <inttypes.h>

#include "base/text.h"

/* A package has three parts, and a few more if it is signed. */
enum {
	PARTS_MAX = 64
};

bool deb_has_magic(struct bytes head)
{
	return bytes_start_with(head, BYTES_LITERAL(ARMAG));
}

bool deb_find_part(struct region package, const char *prefix, struct region *part,
		   struct error *err)
{
	uint64_t offset = SARMAG;

	for (int i = 0; i < PARTS_MAX && offset < package.size; i++) {
		struct ar_hdr header;
		char digits[sizeof header.ar_size + 1];
		uint64_t size;

		if (!region_read(package, offset, &header, sizeof header, err))
			return false;
		text_copy(digits, sizeof digits, header.ar_size, sizeof header.ar_size);
		digits[strcspn(digits, " ")] = 0;
		if (memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0 ||
		    !text_parse_decimal(digits, &size))
			return fail(err, ERR_BAD_INPUT, "malformed ar header at offset 0x%" PRIx64,
				    offset);
		offset += sizeof header;
		if (!range_fits(offset, size, package.size))
			return fail(err, ERR_BAD_INPUT,
				    "truncated: the part at offset 0x%" PRIx64 " lacks %" PRIu64
				    " bytes",
				    offset, offset + size - package.size);
		if (strncmp(header.ar_name, prefix, strlen(prefix)) == 0) {
			*part = (struct region){ package.fd, package.offset + offset, size };
			return true;
		}
		offset += size + size % 2;
	}
	return fail(err, ERR_BAD_INPUT, "the package has no %s", prefix);
}
