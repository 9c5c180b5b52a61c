#include "inspector/dwarf/code_ranges.h"

struct range_reader {
	const struct unit_header *unit;
	struct cursor list, addresses;
	uint64_t base;
	size_t value;
	size_t entries; /* read from `list` */
	struct mapped_range_array *ranges;
};

static uint64_t highest_address(const struct unit_header *unit)
{
	return unit->encoding.address_size == 8 ? UINT64_MAX : UINT32_MAX;
}

/* Linkers mark discarded code with 0, 1, -1 or -2. */
static bool is_discarded(const struct unit_header *unit, uint64_t address)
{
	return address < unit->sections->code_start || address >= highest_address(unit) - 1;
}

static void add_range(struct range_reader *reader, uint64_t start, uint64_t end)
{
	if (start < end && !is_discarded(reader->unit, start))
		array_push(reader->ranges, (struct mapped_range){ start, end, reader->value });
}

static uint64_t read_indexed(struct cursor *c, uint64_t table, uint64_t index, unsigned width)
{
	c->failed |= index > c->bytes.size;
	cursor_seek(c, table + index * width);
	return cursor_uint(c, width);
}

static uint64_t indexed_address(struct range_reader *reader, uint64_t index)
{
	return read_indexed(&reader->addresses, reader->unit->addr_base, index,
			    reader->unit->encoding.address_size);
}

static bool is_address_index(uint64_t form)
{
	return form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
	       (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

static uint64_t address_of(struct range_reader *reader, struct raw_attribute attribute)
{
	return is_address_index(attribute.form) ? indexed_address(reader, attribute.value)
						: attribute.value;
}

static void read_old_list(struct range_reader *reader)
{
	unsigned width = reader->unit->encoding.address_size;

	for (;; reader->entries++) {
		uint64_t start = cursor_uint(&reader->list, width);
		uint64_t end = cursor_uint(&reader->list, width);

		if (!start && !end)
			return;
		if (start == highest_address(reader->unit))
			reader->base = end;
		else
			add_range(reader, reader->base + start, reader->base + end);
	}
}

static void read_list(struct range_reader *reader)
{
	unsigned width = reader->unit->encoding.address_size;
	struct cursor *c = &reader->list;

	for (uint8_t kind; (kind = cursor_u8(c)) != DW_RLE_end_of_list; reader->entries++) {
		uint64_t start;

		switch (kind) {
		case DW_RLE_base_addressx:
			reader->base = indexed_address(reader, cursor_uleb(c));
			break;
		case DW_RLE_base_address:
			reader->base = cursor_uint(c, width);
			break;
		case DW_RLE_startx_endx:
			start = indexed_address(reader, cursor_uleb(c));
			add_range(reader, start, indexed_address(reader, cursor_uleb(c)));
			break;
		case DW_RLE_startx_length:
			start = indexed_address(reader, cursor_uleb(c));
			add_range(reader, start, start + cursor_uleb(c));
			break;
		case DW_RLE_offset_pair:
			start = reader->base + cursor_uleb(c);
			add_range(reader, start, reader->base + cursor_uleb(c));
			break;
		case DW_RLE_start_end:
			start = cursor_uint(c, width);
			add_range(reader, start, cursor_uint(c, width));
			break;
		case DW_RLE_start_length:
			start = cursor_uint(c, width);
			add_range(reader, start, start + cursor_uleb(c));
			break;
		default:
			c->failed = true;
		}
	}
}

bool code_ranges_read(const struct unit_header *unit, const struct code_attributes *code,
		      size_t value, size_t *budget, struct mapped_range_array *ranges,
		      struct error *err)
{
	bool old = unit->encoding.version < 5;
	struct range_reader reader = {
		.unit = unit,
		.list = old ? unit->sections->ranges : unit->sections->rnglists,
		.addresses = unit->sections->addr,
		.base = unit->base_address,
		.value = value,
		.ranges = ranges,
	};

	if (code->ranges.form) {
		uint64_t offset = code->ranges.value;

		if (code->ranges.form == DW_FORM_rnglistx)
			offset = unit->rnglists_base + read_indexed(&reader.list,
								    unit->rnglists_base, offset,
								    unit->encoding.offset_size);
		cursor_seek(&reader.list, offset);
		(old ? read_old_list : read_list)(&reader);
	} else if (code->low_pc.form && code->high_pc.form) {
		uint64_t start = address_of(&reader, code->low_pc);
		bool is_size =
			code->high_pc.form != DW_FORM_addr && !is_address_index(code->high_pc.form);

		add_range(&reader, start,
			  (is_size ? start : 0) + address_of(&reader, code->high_pc));
	}

	bool is_affordable = reader.entries <= *budget;
	*budget -= is_affordable ? reader.entries : *budget;
	if (!is_affordable)
		return cursor_error(&reader.list, err, "absurdly many address ranges");
	if (reader.list.failed)
		return cursor_error(&reader.list, err, "malformed range list");
	if (reader.addresses.failed)
		return cursor_error(&reader.addresses, err, "no such address");
	return array_check(ranges, err);
}

bool code_ranges_of_die(const struct unit_header *unit, Dwarf_Die *die, size_t *budget,
			struct mapped_range_array *ranges, struct error *err)
{
	struct code_attributes code = { 0 };
	Dwarf_Attribute list;

	if (dwarf_attr(die, DW_AT_ranges, &list)) {
		code.ranges.form = dwarf_whatform(&list);
		if (dwarf_formudata(&list, &code.ranges.value) != 0)
			return fail_at_die(die, err, "its address ranges are malformed");
	} else if (dwarf_lowpc(die, &code.low_pc.value) == 0 &&
		   dwarf_highpc(die, &code.high_pc.value) == 0) {
		code.low_pc.form = code.high_pc.form = DW_FORM_addr;
	}
	return code_ranges_read(unit, &code, 0, budget, ranges, err);
}
