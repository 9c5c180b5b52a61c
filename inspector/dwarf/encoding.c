#include "inspector/dwarf/encoding.h"

#include <sys/param.h>

#include "base/text.h"

static struct cursor section_cursor(const struct elf_image *image, const char *name)
{
	/* As libdw does, pass over the type units that an object keeps in groups. */
	for (uint32_t i = 1; i < image->section_count; i++)
		if (!(image->sections[i].flags & SHF_GROUP) && image->sections[i].data &&
		    text_equal(image->sections[i].name, name))
			return elf_section_cursor(image, &image->sections[i]);
	return cursor_over(name, NO_BYTES, image->big_endian);
}

struct debug_sections debug_sections_of(const struct elf_image *image)
{
	struct debug_sections sections = {
		.info = section_cursor(image, ".debug_info"),
		.abbrev = section_cursor(image, ".debug_abbrev"),
		.line = section_cursor(image, ".debug_line"),
		.str = section_cursor(image, ".debug_str"),
		.line_str = section_cursor(image, ".debug_line_str"),
		.addr = section_cursor(image, ".debug_addr"),
		.ranges = section_cursor(image, ".debug_ranges"),
		.rnglists = section_cursor(image, ".debug_rnglists"),
		.code_start = UINT64_MAX,
	};

	for (uint32_t i = 1; i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];

		if (section->flags & SHF_ALLOC && section->flags & SHF_EXECINSTR && section->size)
			sections.code_start = MIN(sections.code_start, section->address);
	}
	return sections;
}

void cursor_enter_unit(struct cursor *c, uint8_t *offset_size)
{
	uint64_t length = cursor_u32(c);

	*offset_size = length == UINT32_MAX ? 8 : 4;
	if (*offset_size == 8)
		length = cursor_u64(c);
	c->failed |= length > cursor_remaining(c);
	if (!c->failed)
		c->bytes.size = c->offset + length;
}

static uint64_t skip(struct cursor *c, uint64_t size)
{
	cursor_bytes(c, size);
	return 0;
}

uint64_t form_read(struct cursor *c, const struct encoding *encoding, uint64_t *form)
{
	while (*form == DW_FORM_indirect)
		*form = cursor_uleb(c);

	size_t start = c->offset;
	switch (*form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_flag:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return cursor_u8(c);
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return cursor_u16(c);
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return cursor_uint(c, 3);
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return cursor_u32(c);
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sup8:
	case DW_FORM_ref_sig8:
		return cursor_u64(c);
	case DW_FORM_addr:
		return cursor_uint(c, encoding->address_size);
	case DW_FORM_ref_addr:
		return cursor_uint(c, encoding->version == 2 ? encoding->address_size
							     : encoding->offset_size);
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return cursor_uint(c, encoding->offset_size);
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		return cursor_uleb(c);
	case DW_FORM_sdata:
		return cursor_leb128(c, true);
	case DW_FORM_string:
		cursor_string(c);
		return start;
	case DW_FORM_data16:
		return skip(c, 16);
	case DW_FORM_block1:
		return skip(c, cursor_u8(c));
	case DW_FORM_block2:
		return skip(c, cursor_u16(c));
	case DW_FORM_block4:
		return skip(c, cursor_u32(c));
	case DW_FORM_block:
	case DW_FORM_exprloc:
		return skip(c, cursor_uleb(c));
	default:
		c->failed = true;
		return 0;
	}
}

const char *form_string(const struct debug_sections *sections, const struct cursor *from,
			uint64_t form, uint64_t value)
{
	struct bytes strings = form == DW_FORM_strp        ? sections->str.bytes
			       : form == DW_FORM_line_strp ? sections->line_str.bytes
			       : form == DW_FORM_string    ? from->bytes
							   : NO_BYTES;

	return value < strings.size ? (const char *)strings.data + value : NULL;
}
