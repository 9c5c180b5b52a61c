#include "elf/boot_image.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/param.h>

struct extent {
	uint64_t offset, size;
};

static uint64_t number_at(struct bytes image, uint64_t offset, unsigned width)
{
	return range_fits(offset, width, image.size) ? load_uint(image.data + offset, width, false)
						     : 0;
}

static bool has_at(struct bytes image, uint64_t offset, struct bytes magic)
{
	return range_fits(offset, magic.size, image.size) &&
	       memcmp(image.data + offset, magic.data, magic.size) == 0;
}

/* Linux's Documentation/arch/x86/boot.rst. Programs such as memtest have the header, too. */
static bool locate_in_bzimage(struct bytes image, struct extent *payload)
{
	enum {
		SETUP_SECTS = 0x1f1,
		HEADER = 0x202,
		PROTOCOL = 0x206,
		PAYLOAD_OFFSET = 0x248,
		PAYLOAD_LENGTH = 0x24c,
		FIRST_PROTOCOL_WITH_PAYLOAD = 0x208,
		SECTOR_SIZE = 512,
	};
	uint64_t sectors = 1 + (number_at(image, SETUP_SECTS, 1) ?: 4);

	*payload = (struct extent){ sectors * SECTOR_SIZE + number_at(image, PAYLOAD_OFFSET, 4),
				    number_at(image, PAYLOAD_LENGTH, 4) };
	return has_at(image, HEADER, BYTES_LITERAL("HdrS")) &&
	       number_at(image, PROTOCOL, 2) >= FIRST_PROTOCOL_WITH_PAYLOAD && payload->size;
}

static bool locate_in_zboot(struct bytes image, struct extent *payload)
{
	*payload = (struct extent){ number_at(image, 8, 4), number_at(image, 12, 4) };
	return has_at(image, 0, BYTES_LITERAL("MZ")) && has_at(image, 4, BYTES_LITERAL("zimg"));
}

/* A PE file with a section .linux. */
static bool locate_in_uki(struct bytes image, struct extent *payload)
{
	enum {
		PE_OFFSET = 0x3c,
		SECTION_COUNT = 6,
		OPTIONAL_HEADER_SIZE = 20,
		FILE_HEADER_SIZE = 24,
		SECTION_SIZE = 40,
		VIRTUAL_SIZE = 8,
		RAW_SIZE = 16,
		RAW_OFFSET = 20,
	};
	uint64_t pe = number_at(image, PE_OFFSET, 4);
	uint64_t section = pe + FILE_HEADER_SIZE + number_at(image, pe + OPTIONAL_HEADER_SIZE, 2);

	if (!has_at(image, 0, BYTES_LITERAL("MZ")) || !has_at(image, pe, BYTES_LITERAL("PE\0\0")))
		return false;
	for (uint64_t left = number_at(image, pe + SECTION_COUNT, 2); left;
	     left--, section += SECTION_SIZE) {
		if (!has_at(image, section, BYTES_LITERAL(".linux\0\0")))
			continue;
		*payload = (struct extent){ number_at(image, section + RAW_OFFSET, 4),
					    MIN(number_at(image, section + VIRTUAL_SIZE, 4),
						number_at(image, section + RAW_SIZE, 4)) };
		return true;
	}
	return false;
}

static bool locate(struct bytes image, struct extent *payload)
{
	return locate_in_bzimage(image, payload) || locate_in_zboot(image, payload) ||
	       locate_in_uki(image, payload);
}

bool boot_image_has_magic(struct bytes head)
{
	struct extent payload;

	return locate(head, &payload);
}

/* Legacy LZ4 has no end mark, so the size that the kernel appends would be read as a block's. */
static struct bytes without_lz4_trailer(struct bytes payload)
{
	uint64_t next = 4;

	if (!bytes_start_with(payload, BYTES_LITERAL("\x02\x21\x4c\x18")))
		return payload;
	while (next + 4 < payload.size)
		next += 4 + number_at(payload, next, 4);
	return BYTES(payload.data, MIN(next, payload.size));
}

bool boot_image_find_payload(struct bytes image, struct bytes *payload, struct error *err)
{
	struct extent extent;

	if (!locate(image, &extent))
		return fail(err, ERR_BAD_INPUT, "not a boot image");
	if (!range_fits(extent.offset, extent.size, image.size))
		return fail(err, ERR_BAD_INPUT,
			    "truncated: the boot image's payload lacks %" PRIu64 " bytes",
			    extent.offset + extent.size - image.size);
	*payload = without_lz4_trailer(BYTES(image.data + extent.offset, extent.size));
	return true;
}

const char *boot_image_find_banner(struct bytes constants)
{
	struct bytes start = BYTES_LITERAL("Linux version ");
	struct cursor c = cursor_over("kernel", constants, false);

	while (cursor_remaining(&c)) {
		const uint8_t *found = memmem(constants.data + c.offset, cursor_remaining(&c),
					      start.data, start.size);

		if (!found)
			break;
		cursor_seek(&c, (uint64_t)(found - constants.data));

		const char *banner = cursor_string(&c);
		if (banner && isdigit((unsigned char)banner[start.size]))
			return banner;
	}
	return NULL;
}
