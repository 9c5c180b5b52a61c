#include "inspector/split/root_die.h"

void root_die_fini(struct root_die *root)
{
	buffer_fini(&root->abbreviation);
	buffer_fini(&root->bytes);
}

void root_die_put(const struct root_die *root, struct buffer *out, unsigned width, uint64_t value)
{
	uint8_t *room = buffer_extend(out, width);

	if (room)
		store_uint(room, width, root->big_endian, value);
}

/* Signed, which reads as unsigned too unless it is negative. */
static void put_leb128(struct buffer *out, uint64_t bits)
{
	int64_t value = (int64_t)bits;

	for (; value < -0x40 || value >= 0x40; value >>= 7)
		buffer_append(out, &(uint8_t){ (uint8_t)(value | 0x80) }, 1);
	buffer_append(out, &(uint8_t){ value & 0x7f }, 1);
}

void root_die_begin(struct root_die *root, uint64_t code, const struct abbreviation *model)
{
	put_leb128(&root->bytes, code);
	put_leb128(&root->abbreviation, code);
	put_leb128(&root->abbreviation, model->tag);
	root_die_put(root, &root->abbreviation, 1, model->has_children);
}

void root_die_end(struct root_die *root)
{
	root_die_put(root, &root->abbreviation, 2, 0);
}

void root_die_add(struct root_die *root, struct attribute_shape shape, struct bytes value)
{
	put_leb128(&root->abbreviation, shape.name);
	put_leb128(&root->abbreviation, shape.form);
	if (shape.form == DW_FORM_implicit_const)
		put_leb128(&root->abbreviation, shape.constant);
	if (value.size)
		buffer_append(&root->bytes, value.data, value.size);
}

static void add_number(struct root_die *root, unsigned name, unsigned form, uint64_t value)
{
	root_die_add(root, (struct attribute_shape){ name, form }, NO_BYTES);
	root_die_put(root, &root->bytes,
		     form == DW_FORM_addr ? root->encoding.address_size
					  : root->encoding.offset_size,
		     value);
}

void root_die_add_offset(struct root_die *root, unsigned name, uint64_t offset)
{
	add_number(root, name, DW_FORM_sec_offset, offset);
}

/* The string stays where it is, if a form can lead there. */
static void add_folder(struct root_die *root, const char *folder,
		       const struct debug_sections *sections)
{
	uintptr_t in_str = (uintptr_t)folder - (uintptr_t)sections->str.bytes.data;
	uintptr_t in_line_str = (uintptr_t)folder - (uintptr_t)sections->line_str.bytes.data;

	if (in_str < sections->str.bytes.size)
		add_number(root, DW_AT_comp_dir, DW_FORM_strp, in_str);
	else if (in_line_str < sections->line_str.bytes.size)
		add_number(root, DW_AT_comp_dir, DW_FORM_line_strp, in_line_str);
	else
		root_die_add(root, (struct attribute_shape){ DW_AT_comp_dir, DW_FORM_string },
			     BYTES(folder, strlen(folder) + 1));
}

/* As an offset, since the joined unit's indexes are into the split unit's table. */
static bool add_ranges(struct root_die *root, Dwarf_Die *skeleton, const struct unit_header *header,
		       struct error *err)
{
	struct cursor table = header->sections->rnglists;
	uint8_t width = header->encoding.offset_size;
	Dwarf_Attribute ranges;
	Dwarf_Word offset;

	if (!dwarf_attr(skeleton, DW_AT_ranges, &ranges))
		return true;
	if (dwarf_formudata(&ranges, &offset) != 0)
		return fail_at_die(skeleton, err, "its address ranges are malformed");
	if (ranges.form == DW_FORM_rnglistx) {
		table.failed |= offset > table.bytes.size;
		cursor_seek(&table, header->rnglists_base + offset * width);
		offset = header->rnglists_base + cursor_uint(&table, width);
	}
	root_die_add_offset(root, DW_AT_ranges, offset);
	return !table.failed || cursor_error(&table, err, "no such range list");
}

bool root_die_inherit(struct root_die *root, Dwarf_Die *skeleton,
		      const struct debug_sections *sections, struct error *err)
{
	const char *folder = die_text(skeleton, DW_AT_comp_dir);
	struct unit_header header;
	uint64_t value;

	if (!unit_header_read(skeleton, sections, &header) ||
	    header.encoding.version != root->encoding.version ||
	    header.encoding.address_size != root->encoding.address_size)
		return fail(err, ERR_BAD_INPUT,
			    "its version or size of address is not that of its skeleton");
	if (folder)
		add_folder(root, folder, sections);
	if (header.has_lines)
		root_die_add_offset(root, DW_AT_stmt_list, header.line_offset);
	if (die_number(skeleton, DW_AT_addr_base, &value) ||
	    die_number(skeleton, DW_AT_GNU_addr_base, &value))
		root_die_add_offset(root, DW_AT_addr_base, value);
	if (dwarf_lowpc(skeleton, &value) == 0)
		add_number(root, DW_AT_low_pc, DW_FORM_addr, value);
	if (dwarf_highpc(skeleton, &value) == 0)
		add_number(root, DW_AT_high_pc, DW_FORM_addr, value);
	return add_ranges(root, skeleton, &header, err);
}
