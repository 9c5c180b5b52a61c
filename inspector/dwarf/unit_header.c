#include "inspector/dwarf/unit_header.h"

#include "inspector/dwarf/units.h"

bool unit_header_read(Dwarf_Die *root, const struct debug_sections *sections,
		      struct unit_header *header)
{
	struct encoding *encoding = &header->encoding;
	struct bytes info = sections->info.bytes;
	Dwarf_Die unused;

	if (die_is_void(root))
		return false;
	*header = (struct unit_header){ sections, .first_die = dwarf_dieoffset(root) };
	if (header->first_die >= info.size || info.data + header->first_die != root->addr ||
	    !dwarf_cu_die(root->cu, &unused, &encoding->version, &header->abbrev_offset,
			  &encoding->address_size, &encoding->offset_size, NULL, NULL) ||
	    (encoding->address_size != 4 && encoding->address_size != 8))
		return false;
	header->offset = header->first_die - dwarf_cuoffset(root);
	header->has_lines = die_number(root, DW_AT_stmt_list, &header->line_offset);
	header->directory = die_text(root, DW_AT_comp_dir) ?: "";
	header->is_c = !unit_has_scopes(root);
	die_number(root, DW_AT_addr_base, &header->addr_base);
	die_number(root, DW_AT_rnglists_base, &header->rnglists_base);
	dwarf_lowpc(root, &header->base_address);
	return true;
}

struct cursor unit_header_dies(const struct unit_header *header)
{
	struct cursor c = header->sections->info;
	uint8_t offset_size;

	cursor_seek(&c, header->offset);
	cursor_enter_unit(&c, &offset_size);
	cursor_seek(&c, header->first_die);
	return c;
}
