#include "elf/supplement.h"

enum {
	DEBUG_SUP_VERSION = 5
};

/* libdw also takes it under a prefix or a suffix, such as that of a compressed section. */
static const struct elf_section *find_gnu_link(const struct elf_image *image)
{
	for (uint32_t i = 1; i < image->section_count; i++)
		if (strstr(image->sections[i].name, "gnu_debugaltlink"))
			return &image->sections[i];
	return NULL;
}

static const struct elf_section *find_debug_sup(const struct elf_image *image)
{
	return elf_find_section(image, ".debug_sup") ?: elf_find_section(image, ".zdebug_sup");
}

/* Both sides have this section. False if it is malformed, or is the other side's. */
static bool read_debug_sup(struct cursor *c, bool of_supplement, struct supplement_link *link)
{
	if (cursor_u16(c) != DEBUG_SUP_VERSION || cursor_u8(c) != of_supplement)
		return false;
	link->path = cursor_string(c);

	uint64_t size = cursor_uleb(c);
	const uint8_t *checksum = cursor_bytes(c, size);
	return checksum && build_id_from_bytes(BYTES(checksum, size), &link->id);
}

bool supplement_checksum(const struct elf_image *image, struct build_id *id)
{
	const struct elf_section *section = find_debug_sup(image);
	struct supplement_link own;

	if (!section)
		return false;

	struct cursor c = elf_section_cursor(image, section);
	if (!read_debug_sup(&c, true, &own))
		return false;
	*id = own.id;
	return true;
}

bool supplement_is_needed(const struct elf_image *image)
{
	return find_gnu_link(image) ||
	       (find_debug_sup(image) && !supplement_checksum(image, &(struct build_id){ 0 }));
}

bool supplement_link_read(const struct elf_image *image, struct supplement_link *link,
			  struct error *err)
{
	const struct elf_section *gnu = find_gnu_link(image);
	const struct elf_section *section = gnu ?: find_debug_sup(image);

	if (!section)
		return fail(err, ERR_BAD_INPUT, "it names no supplementary file");

	struct cursor c = elf_section_cursor(image, section);
	if (!gnu)
		return read_debug_sup(&c, false, link) ||
		       cursor_error(&c, err, "no checksum of a supplementary file");
	link->path = cursor_string(&c);
	return (link->path &&
		build_id_from_bytes(BYTES(c.bytes.data + c.offset, cursor_remaining(&c)),
				    &link->id)) ||
	       cursor_error(&c, err, "no build id");
}
