#include "inspector/split/unit_copier.h"

#include <inttypes.h>
#include <sys/param.h>

#include "inspector/split/root_die.h"

struct copy {
	struct unit_copier *copier;
	const struct split_unit *unit;
	struct abbreviations abbreviations;
	struct cursor c;
	struct root_die root;
	uint64_t ranges_base; /* to add to an offset in DW_AT_ranges */
	struct buffer *out;
	uint64_t start; /* of the new unit in `out` */
	/* From the start of their units: where the first DIE starts, and where it ends. */
	uint64_t new_root, old_children, new_children;
};

static void copy_fini(struct copy *copy)
{
	abbreviations_fini(&copy->abbreviations);
	root_die_fini(&copy->root);
}

void unit_copier_fini(struct unit_copier *copier)
{
	array_fini(&copier->signatures);
	key_map_fini(&copier->placed);
}

static uint64_t key_of(uint64_t hash, struct bytes bytes)
{
	return hash_number(hash_number(hash, (uintptr_t)bytes.data), bytes.size);
}

/* Appends `prefix` and `part` to a section, unless an earlier unit has. */
static bool place(struct unit_copier *copier, enum joined_section section, struct bytes prefix,
		  struct bytes part, uint64_t *offset, struct error *err)
{
	struct buffer *out = &copier->out->contents[section];
	uint64_t key = key_of(hash_bytes(section, prefix), part);
	const uint64_t *known = key_map_find(&copier->placed, key);

	*offset = known ? *known : out->size;
	if (known)
		return true;
	if (prefix.size)
		buffer_append(out, prefix.data, prefix.size);
	if (part.size)
		buffer_append(out, part.data, part.size);
	/* This ends a table of abbreviations, even one that was cut short. */
	buffer_append(out, "", 1);
	return key_map_put(&copier->placed, key, *offset, err);
}

static bool place_strings(struct copy *copy, struct error *err)
{
	struct unit_copier *copier = copy->copier;
	struct buffer *out = &copier->out->contents[JOINED_STR_OFFSETS];
	struct cursor c = cursor_over(".debug_str_offsets.dwo", copy->unit->parts[PART_STR_OFFSETS],
				      copy->c.big_endian);
	uint8_t width = copy->unit->encoding.offset_size;
	uint64_t key = key_of(width, c.bytes), base = out->size, strings;
	const uint64_t *known = key_map_find(&copier->placed, key);

	if (known) {
		root_die_add_offset(&copy->root, DW_AT_str_offsets_base, *known);
		return true;
	}
	if (c.bytes.size && copy->unit->encoding.version >= 5) {
		cursor_enter_unit(&c, &(uint8_t){ 0 });
		cursor_u32(&c); /* its version, and padding */
	}
	if (!place(copier, JOINED_STR, NO_BYTES, copier->from->strings, &strings, err))
		return false;
	while (cursor_remaining(&c)) {
		uint64_t offset = cursor_uint(&c, width);

		c.failed |= offset >= copier->from->strings.size;
		root_die_put(&copy->root, out, width, strings + offset);
	}
	if (c.failed)
		return cursor_error(&c, err, "no such string");
	root_die_add_offset(&copy->root, DW_AT_str_offsets_base, base);
	return key_map_put(&copier->placed, key, base, err);
}

/* DWARF 4 leaves the lists with the skeleton, as did gcc's DWARF 5 before version 11. */
static bool place_ranges(struct copy *copy, Dwarf_Die *skeleton, struct error *err)
{
	struct bytes lists = copy->unit->parts[PART_RNGLISTS];
	uint64_t base, header_size = copy->unit->encoding.offset_size == 8 ? 20 : 12;

	if (copy->unit->encoding.version < 5) {
		die_number(skeleton, DW_AT_GNU_ranges_base, &copy->ranges_base);
	} else if (lists.size) {
		if (!place(copy->copier, JOINED_RNGLISTS, NO_BYTES, lists, &copy->ranges_base, err))
			return false;
		root_die_add_offset(&copy->root, DW_AT_rnglists_base,
				    copy->ranges_base + header_size);
	} else if (die_number(skeleton, DW_AT_rnglists_base, &base)) {
		root_die_add_offset(&copy->root, DW_AT_rnglists_base, base);
	}
	return true;
}

/* These would need a section or a file that is not there, or might have to grow. */
static bool check_form(uint64_t form, struct error *err)
{
	switch (form) {
	case DW_FORM_ref_udata:
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return fail(err, ERR_UNSUPPORTED, "form 0x%" PRIx64 " is not read in a split unit",
			    form);
	default:
		return true;
	}
}

static bool keep_attribute(struct copy *copy, struct attribute_shape shape, Dwarf_Die *skeleton,
			   struct error *err)
{
	size_t start = copy->c.offset;
	uint64_t form = shape.form, value = form_read(&copy->c, &copy->unit->encoding, &form);
	struct bytes files = copy->unit->parts[PART_LINE];
	uint64_t base;

	if (shape.name == DW_AT_stmt_list && !skeleton && value < files.size) {
		if (!place(copy->copier, JOINED_LINE, NO_BYTES, files, &base, err))
			return false;
		root_die_add_offset(&copy->root, DW_AT_stmt_list, base + value);
	} else if (shape.name == DW_AT_name || shape.name == DW_AT_producer ||
		   shape.name == DW_AT_language ||
		   (shape.name == DW_AT_comp_dir &&
		    !(skeleton && die_text(skeleton, DW_AT_comp_dir)))) {
		root_die_add(&copy->root, shape,
			     BYTES(copy->c.bytes.data + start, copy->c.offset - start));
		return check_form(form, err);
	}
	return true;
}

static bool build_root(struct copy *copy, Dwarf_Die *skeleton, struct error *err)
{
	const struct abbreviations *table = &copy->abbreviations;
	const struct abbreviation *old = abbreviations_find(table, cursor_uleb(&copy->c));

	if (!old || old->tag != (skeleton ? DW_TAG_compile_unit : DW_TAG_type_unit))
		return cursor_error(&copy->c, err, "a unit starts with the wrong DIE");

	uint64_t last_code = table->entries.items[table->entries.count - 1].code;
	if (last_code >= INT32_MAX)
		return cursor_error(&copy->c, err, "absurdly many abbreviations");
	root_die_begin(&copy->root, last_code + 1, old);
	for (size_t i = 0; i < old->attribute_count; i++)
		if (!keep_attribute(copy, abbreviations_shapes(table, old)[i], skeleton, err))
			return false;
	if (copy->c.failed)
		return cursor_error(&copy->c, err, "malformed DIE");
	if (!place_strings(copy, err))
		return false;
	if (skeleton) {
		struct debug_sections sections = debug_sections_of(copy->copier->out->image);

		if (!root_die_inherit(&copy->root, skeleton, &sections, err) ||
		    !place_ranges(copy, skeleton, err))
			return false;
	}
	root_die_end(&copy->root);
	return buffer_check(&copy->root.abbreviation, err) && buffer_check(&copy->root.bytes, err);
}

/* Both are offsets from the start of a unit. */
static uint64_t moved(const struct copy *copy, uint64_t old)
{
	return old < copy->old_children ? copy->new_root
					: old - copy->old_children + copy->new_children;
}

static bool write_unit(struct copy *copy, struct error *err)
{
	const struct split_unit *unit = copy->unit;
	const struct encoding *encoding = &unit->encoding;
	const struct root_die *root = &copy->root;
	struct bytes table = unit->parts[PART_ABBREV];
	struct buffer *out = copy->out;
	uint8_t width = encoding->offset_size;
	uint64_t abbreviations, length_size = width == 8 ? 12 : 4;

	if (!place(copy->copier, JOINED_ABBREV, buffer_bytes(&root->abbreviation),
		   BYTES(table.data + unit->abbrev_offset, table.size - unit->abbrev_offset),
		   &abbreviations, err))
		return false;

	/* The header loses its DWO id, if it has one, and nothing else. */
	copy->new_root = unit->first_die - unit->offset -
			 (encoding->version >= 5 && !unit->is_type ? sizeof unit->id : 0);
	copy->new_children = copy->new_root + root->bytes.size;
	copy->old_children = copy->c.offset - unit->offset;
	if (width == 8)
		root_die_put(root, out, 4, UINT32_MAX);
	root_die_put(root, out, width, moved(copy, unit->end - unit->offset) - length_size);
	root_die_put(root, out, 2, encoding->version);
	if (encoding->version >= 5) {
		root_die_put(root, out, 1, unit->is_type ? DW_UT_type : DW_UT_compile);
		root_die_put(root, out, 1, encoding->address_size);
	}
	root_die_put(root, out, width, abbreviations);
	if (encoding->version < 5)
		root_die_put(root, out, 1, encoding->address_size);
	if (unit->is_type) {
		root_die_put(root, out, sizeof unit->id, unit->id);
		root_die_put(root, out, width, moved(copy, unit->type_offset));
	}
	buffer_append(out, root->bytes.data, root->bytes.size);
	buffer_append(out, copy->c.bytes.data + copy->c.offset, cursor_remaining(&copy->c));
	return joined_sections_check(
		copy->copier->out,
		MIN(copy->copier->limits->section_size, width == 8 ? UINT64_MAX : INT32_MAX), err);
}

/* Replaces the value that starts at `start` in the split unit, and has just been read. */
static bool replace(struct copy *copy, size_t start, uint64_t value, struct error *err)
{
	size_t width = copy->c.offset - start;

	if (!width || width > 8 || (width < 8 && value >> 8 * width))
		return cursor_error(&copy->c, err, "a reference does not fit its form");
	store_uint(copy->out->data + copy->start + moved(copy, start - copy->unit->offset),
		   (unsigned)width, copy->c.big_endian, value);
	return true;
}

static bool adjust_attribute(struct copy *copy, struct attribute_shape shape, struct error *err)
{
	const struct split_unit *unit = copy->unit;

	while (shape.form == DW_FORM_indirect)
		shape.form = cursor_uleb(&copy->c);

	size_t start = copy->c.offset;
	uint64_t value = form_read(&copy->c, &unit->encoding, &shape.form);
	if (copy->c.failed)
		return cursor_error(&copy->c, err, "malformed DIE, or unknown form");
	switch (shape.form) {
	case DW_FORM_ref1:
	case DW_FORM_ref2:
	case DW_FORM_ref4:
	case DW_FORM_ref8:
		return replace(copy, start, moved(copy, value), err);
	case DW_FORM_ref_addr:
		if (value < unit->offset || value >= unit->end)
			return fail(err, ERR_UNSUPPORTED, "a split unit refers to another");
		return replace(copy, start, copy->start + moved(copy, value - unit->offset), err);
	case DW_FORM_ref_sig8:
		return array_add(&copy->copier->signatures, err, value);
	case DW_FORM_sec_offset:
	case DW_FORM_data4:
	case DW_FORM_data8:
		return shape.name != DW_AT_ranges ||
		       replace(copy, start, copy->ranges_base + value, err);
	default:
		return check_form(shape.form, err);
	}
}

static bool adjust_dies(struct copy *copy, struct error *err)
{
	const struct abbreviations *table = &copy->abbreviations;

	while (cursor_remaining(&copy->c)) {
		uint64_t code = cursor_uleb(&copy->c);
		const struct abbreviation *entry = code ? abbreviations_find(table, code) : NULL;

		if (code && !entry)
			return cursor_error(&copy->c, err, "unknown abbreviation");
		for (size_t i = 0; entry && i < entry->attribute_count; i++)
			if (!adjust_attribute(copy, abbreviations_shapes(table, entry)[i], err))
				return false;
	}
	return !copy->c.failed || cursor_error(&copy->c, err, "malformed DIE");
}

bool unit_copier_copy(struct unit_copier *copier, const struct split_unit *unit,
		      Dwarf_Die *skeleton, struct error *err)
{
	bool big_endian = copier->out->image->big_endian;
	struct buffer *out =
		&copier->out->contents[unit->is_type && unit->encoding.version < 5 ? JOINED_TYPES
										   : JOINED_INFO];
	SCOPED(copy_fini)
	struct copy copy = { copier,
			     unit,
			     .c = split_unit_dies(copier->from, unit),
			     .root = { unit->encoding, big_endian },
			     .out = out,
			     .start = out->size };

	if (copy.c.big_endian != big_endian)
		return fail(err, ERR_BAD_INPUT, "its byte order is not that of its skeleton");
	if (split_unit_abbreviations(unit, &copy.abbreviations, err) &&
	    build_root(&copy, skeleton, err) && write_unit(&copy, err) && adjust_dies(&copy, err))
		return true;
	if (out->size > copy.start)
		buffer_truncate(out, copy.start);
	return false;
}
