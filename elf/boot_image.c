#include "elf/boot_image.h"

#include <ctype.h>
#include <elf.h>
#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"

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

void boot_image_find_release(struct bytes constants, char *release, size_t capacity)
{
	struct bytes start = BYTES_LITERAL("Linux version ");
	struct cursor c = cursor_over("kernel", constants, false);

	while (cursor_remaining(&c)) {
		const uint8_t *found = memmem(constants.data + c.offset, cursor_remaining(&c),
					      start.data, start.size);

		if (!found)
			return;
		cursor_seek(&c, (uint64_t)(found - constants.data) + start.size);

		const char *rest = cursor_string(&c);
		if (rest && isdigit((unsigned char)*rest)) {
			text_copy(release, capacity, rest, strcspn(rest, " \n"));
			return;
		}
	}
}

struct note_kind {
	const char *owner;
	uint32_t type, size;
};

/* The contents of the first such note, or NULL. */
static const uint8_t *search_for_note(struct bytes raw, struct note_kind kind, bool big_endian)
{
	size_t owner_size = strlen(kind.owner) + 1, size = 12 + align_up(owner_size, 4);
	uint8_t header[20] = { 0 };

	store_uint(header, 4, big_endian, owner_size);
	store_uint(header + 4, 4, big_endian, kind.size);
	store_uint(header + 8, 4, big_endian, kind.type);
	memcpy(header + 12, kind.owner, owner_size);

	const uint8_t *note =
		raw.size > kind.size ? memmem(raw.data, raw.size - kind.size, header, size) : NULL;
	return note ? note + size : NULL;
}

/* Its vDSOs have build ids too. Only the kernel's own lies beside the note on LTO. */
bool boot_image_find_build_id(struct bytes raw, struct build_id *id)
{
	static const struct note_kind lto_info = { "Linux", 0x101, 4 };
	static const struct note_kind sha1 = { ELF_NOTE_GNU, NT_GNU_BUILD_ID, 20 };
	enum {
		NOTES_REACH = 512
	};

	for (int big_endian = 0; big_endian <= 1; big_endian++) {
		const uint8_t *mark = search_for_note(raw, lto_info, big_endian);

		if (!mark)
			continue;

		size_t at = (size_t)(mark - raw.data), start = at - MIN(at, NOTES_REACH);
		struct bytes notes =
			BYTES(raw.data + start, MIN(raw.size, at + NOTES_REACH) - start);
		const uint8_t *found = search_for_note(notes, sha1, big_endian);
		return found && build_id_from_bytes(BYTES(found, sha1.size), id);
	}
	return false;
}
