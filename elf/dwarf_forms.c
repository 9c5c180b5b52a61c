#include "elf/dwarf_forms.h"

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
