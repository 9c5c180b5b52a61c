#include "inspector/split/split_file.h"

#include "base/text.h"
#include "elf/inflate.h"
#include "inspector/dwarf/sharing.h"

enum {
	COLUMNS_MAX = 8, /* one for each DW_SECT code */
	SECT_GNU_TYPES = 2,
	UNIT_BYTE_COST = 16, /* in bytes of abbreviations */
};

static const char *const part_names[PART_COUNT] = {
	".debug_info.dwo",        ".debug_abbrev.dwo",   ".debug_line.dwo",
	".debug_str_offsets.dwo", ".debug_rnglists.dwo",
};
static const char gnu_types_name[] = ".debug_types.dwo";

static struct bytes section_named(const struct split_file *file, const char *name)
{
	const struct elf_section *section = elf_find_section(&file->image, name);

	return section ? elf_section_bytes(section) : NO_BYTES;
}

struct cursor split_unit_dies(const struct split_file *file, const struct split_unit *unit)
{
	struct cursor c =
		cursor_over(part_names[PART_UNITS], BYTES(unit->parts[PART_UNITS].data, unit->end),
			    file->image.big_endian);

	cursor_seek(&c, unit->first_die);
	return c;
}

bool split_unit_abbreviations(const struct split_unit *unit, struct abbreviations *table,
			      struct error *err)
{
	struct debug_sections sections = { .abbrev = cursor_over(part_names[PART_ABBREV],
								 unit->parts[PART_ABBREV], false) };

	return abbreviations_init(
		table, &(struct unit_header){ &sections, .abbrev_offset = unit->abbrev_offset },
		err);
}

/* Before DWARF 5 the id is an attribute of the first DIE. */
static bool read_gnu_id(const struct split_file *file, struct split_unit *unit, struct error *err)
{
	SCOPED(abbreviations_fini) struct abbreviations table = { 0 };
	struct cursor c = split_unit_dies(file, unit);

	if (!split_unit_abbreviations(unit, &table, err))
		return false;

	const struct abbreviation *root = abbreviations_find(&table, cursor_uleb(&c));
	for (size_t i = 0; root && i < root->attribute_count; i++) {
		struct attribute_shape shape = abbreviations_shapes(&table, root)[i];

		unit->id = form_read(&c, &unit->encoding, &shape.form);
		if (shape.name == DW_AT_GNU_dwo_id && !c.failed)
			return true;
	}
	return cursor_error(&c, err, "a unit has no DWO id");
}

/* Reads the header at unit->offset. Before DWARF 5 it is its section that sets `is_type`. */
static bool read_header(const struct split_file *file, struct split_unit *unit, struct error *err)
{
	struct encoding *encoding = &unit->encoding;
	struct cursor c = cursor_over(part_names[PART_UNITS], unit->parts[PART_UNITS],
				      file->image.big_endian);
	uint8_t type = unit->is_type ? DW_UT_split_type : DW_UT_split_compile;

	cursor_seek(&c, unit->offset);
	cursor_enter_unit(&c, &encoding->offset_size);
	encoding->version = cursor_u16(&c);
	if (encoding->version >= 5) {
		type = cursor_u8(&c);
		encoding->address_size = cursor_u8(&c);
	}
	unit->abbrev_offset = cursor_uint(&c, encoding->offset_size);
	if (encoding->version < 5)
		encoding->address_size = cursor_u8(&c);
	unit->is_type = type == DW_UT_split_type;
	if (unit->is_type || encoding->version >= 5)
		unit->id = cursor_u64(&c);
	if (unit->is_type)
		unit->type_offset = cursor_uint(&c, encoding->offset_size);
	unit->first_die = c.offset;
	unit->end = c.bytes.size;
	if (c.failed || (encoding->address_size != 4 && encoding->address_size != 8) ||
	    unit->abbrev_offset >= unit->parts[PART_ABBREV].size)
		return cursor_error(&c, err, "malformed unit header");
	if (encoding->version < 2 || encoding->version > 5 ||
	    (!unit->is_type && type != DW_UT_split_compile))
		return fail(err, ERR_UNSUPPORTED, "a split unit has version %u and type %u",
			    encoding->version, type);
	return unit->is_type || encoding->version >= 5 || read_gnu_id(file, unit, err);
}

const struct split_unit *split_file_find(const struct split_file *file, bool is_type, uint64_t id)
{
	const uint64_t *position = key_map_find(&file->positions, hash_number(is_type, id));
	const struct split_unit *unit = position ? &file->units.items[*position] : NULL;

	return unit && unit->id == id && unit->is_type == is_type ? unit : NULL;
}

/* `unit` has its parts and `is_type`. */
static bool add_units(struct split_file *file, struct split_unit unit, struct error *err)
{
	for (unit.offset = 0; unit.offset < unit.parts[PART_UNITS].size; unit.offset = unit.end) {
		if (!read_header(file, &unit, err))
			return false;

		/* Each unit is copied, with all of its abbreviations. */
		uint64_t cost =
			UNIT_BYTE_COST * (unit.end - unit.offset) + unit.parts[PART_ABBREV].size;
		if (cost > file->budget)
			return fail(err, ERR_BAD_INPUT,
				    "its units overlap, or share absurdly large abbreviations");
		file->budget -= cost;
		if (split_file_find(file, unit.is_type, unit.id))
			continue;
		file->compile_units += !unit.is_type;
		if (!array_add(&file->units, err, unit) ||
		    !key_map_put(&file->positions, hash_number(unit.is_type, unit.id),
				 file->units.count - 1, err))
			return false;
	}
	return true;
}

/* gcc gives each type unit a section of its own. */
static bool read_dwo(struct split_file *file, struct split_unit unit, struct error *err)
{
	for (uint32_t i = 1; i < file->image.section_count; i++) {
		const struct elf_section *section = &file->image.sections[i];

		unit.is_type = text_equal(section->name, gnu_types_name);
		unit.parts[PART_UNITS] = elf_section_bytes(section);
		if ((unit.is_type || text_equal(section->name, part_names[PART_UNITS])) &&
		    !add_units(file, unit, err))
			return false;
	}
	/* As with -gsplit-dwarf=single and `ld -r`. Nothing tells whose strings are whose. */
	if (file->compile_units > 1 && elf_find_section(&file->image, ".debug_info"))
		return fail(err, ERR_UNSUPPORTED,
			    "a linker has run the split units of several objects together");
	return true;
}

/* PART_COUNT for a section that no question needs. */
static enum split_part part_of_column(uint32_t code, bool is_gnu)
{
	switch (code) {
	case DW_SECT_INFO:
	case SECT_GNU_TYPES:
		return PART_UNITS;
	case DW_SECT_ABBREV:
		return PART_ABBREV;
	case DW_SECT_LINE:
		return PART_LINE;
	case DW_SECT_STR_OFFSETS:
		return PART_STR_OFFSETS;
	case DW_SECT_RNGLISTS:
		return is_gnu ? PART_COUNT : PART_RNGLISTS;
	default:
		return PART_COUNT;
	}
}

/* The index's hash table is passed over: an id counts only if the unit itself has it. */
static bool read_index(struct split_file *file, const char *name, struct split_unit whole,
		       struct error *err)
{
	struct cursor c = cursor_over(name, section_named(file, name), file->image.big_endian);
	struct cursor standard = c;
	enum split_part parts[COLUMNS_MAX];

	if (!c.bytes.size)
		return true;

	bool is_gnu = cursor_u32(&c) == 2;
	if (!is_gnu && cursor_u16(&standard) != 5)
		return fail(err, ERR_UNSUPPORTED, "%s is of neither version 2 nor 5", name);
	if (is_gnu && whole.is_type)
		whole.parts[PART_UNITS] = section_named(file, gnu_types_name);

	uint64_t columns = cursor_u32(&c), rows = cursor_u32(&c), slots = cursor_u32(&c);
	if (!rows && !c.failed)
		return true;
	cursor_bytes(&c, slots * (sizeof(uint64_t) + sizeof(uint32_t)));
	c.failed |= !columns || columns > COLUMNS_MAX;
	for (uint64_t i = 0; i < columns && !c.failed; i++)
		parts[i] = part_of_column(cursor_u32(&c), is_gnu);

	struct cursor sizes = c;
	cursor_bytes(&sizes, rows * columns * sizeof(uint32_t));
	if (c.failed || sizes.failed)
		return cursor_error(&c, err, "malformed header");
	for (; rows; rows--) {
		struct split_unit unit = { .is_type = whole.is_type };

		for (uint64_t i = 0; i < columns; i++) {
			uint32_t offset = cursor_u32(&c), size = cursor_u32(&sizes);

			if (sizes.failed || (parts[i] != PART_COUNT &&
					     !range_fits(offset, size, whole.parts[parts[i]].size)))
				return cursor_error(&c, err, "a unit lies outside its section");
			if (parts[i] != PART_COUNT && size)
				unit.parts[parts[i]] =
					BYTES(whole.parts[parts[i]].data + offset, size);
		}
		if (!add_units(file, unit, err))
			return false;
	}
	return true;
}

bool split_file_init(struct split_file *file, struct bytes bytes, const struct workspace *workspace,
		     struct error *err)
{
	struct split_unit whole = { 0 };

	*file = (struct split_file){ .inflated = spool_in(&workspace->scratch) };
	if (!elf_image_init(&file->image, (uint8_t *)bytes.data, bytes.size, err) ||
	    !image_inflate(&file->image, &workspace->limits, &file->inflated, err))
		return false;
	file->budget = sharing_budget(bytes.size + file->inflated.size, 0);
	file->strings = section_named(file, ".debug_str.dwo");
	if (file->strings.size && file->strings.data[file->strings.size - 1])
		return fail(err, ERR_BAD_INPUT, ".debug_str.dwo: its last string has no end");
	for (enum split_part part = 0; part < PART_COUNT; part++)
		whole.parts[part] = section_named(file, part_names[part]);
	if (!elf_find_section(&file->image, ".debug_cu_index"))
		return read_dwo(file, whole, err);
	if (!read_index(file, ".debug_cu_index", whole, err))
		return false;
	whole.is_type = true;
	return read_index(file, ".debug_tu_index", whole, err);
}

void split_file_fini(struct split_file *file)
{
	array_fini(&file->units);
	key_map_fini(&file->positions);
	elf_image_fini(&file->image);
	spool_fini(&file->inflated);
}
