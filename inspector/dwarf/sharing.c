#include "inspector/dwarf/sharing.h"

#include <dwarf.h>
#include <stdio.h>

#include "base/key_map.h"
#include "base/text.h"
#include "inspector/dwarf/abbreviations.h"

enum {
	/* See add_some_units() in inspector/sources.c. */
	UNITS_PER_DECODING = 128,
};

struct audit {
	struct debug_sections sections; /* only `abbrev` and `line` */
	struct key_map line_tables;     /* the offsets, plus one, of those that were met */
	uint64_t cost;                  /* in bytes read */
};

struct audited_unit {
	struct cursor dies;
	struct encoding encoding;
	uint64_t abbrev_offset;
	bool has_code;
};

static void cut_strings(const struct elf_section *strings)
{
	static const char mark[] = "...";
	char *text = (char *)strings->data;

	if (!bytes_lack_nul(elf_section_bytes(strings), DWARF_STRING_MAX / 2))
		return;
	for (size_t at = 0, length; at < strings->size; at += length + 1) {
		length = strnlen(text + at, strings->size - at);
		/* Other strings may start anywhere in it. Most are short, and its end stays whole.
		 */
		for (size_t cut = 0; length - cut > DWARF_STRING_MAX; cut += DWARF_STRING_MAX / 2)
			memcpy(text + at + cut + DWARF_STRING_MAX / 2 - sizeof mark, mark,
			       sizeof mark);
	}
}

static bool fail_long_string(struct error *err)
{
	return fail(err, ERR_BAD_INPUT, "a name in it is longer than %s",
		    text_of_size(DWARF_STRING_MAX).text);
}

/* False at the end. As for libdw, a unit that claims too much has the rest of the section. */
static bool next_unit(struct cursor *section, bool in_debug_types, struct audited_unit *unit)
{
	struct encoding *encoding = &unit->encoding;
	struct cursor *c = &unit->dies;
	uint8_t type = in_debug_types ? DW_UT_type : DW_UT_compile;

	if (!cursor_remaining(section))
		return false;
	*c = *section;
	cursor_enter_unit(c, &encoding->offset_size);
	c->failed = false;
	cursor_seek(section, c->bytes.size);
	encoding->version = cursor_u16(c);
	if (encoding->version >= 5) {
		type = cursor_u8(c);
		encoding->address_size = cursor_u8(c);
	}
	unit->abbrev_offset = cursor_uint(c, encoding->offset_size);
	if (encoding->version < 5)
		encoding->address_size = cursor_u8(c);
	/* As libdw takes it. */
	encoding->address_size = encoding->address_size == 4 ? 4 : 8;
	unit->has_code = type != DW_UT_type && type != DW_UT_split_type && type != DW_UT_partial;
	if (type != DW_UT_compile && type != DW_UT_partial)
		cursor_u64(c); /* a signature, or a DWO id */
	if (type == DW_UT_type || type == DW_UT_split_type)
		cursor_uint(c, encoding->offset_size);
	return true;
}

/* False after the last attribute of an abbreviation. */
static bool next_attribute(struct cursor *c, struct attribute_shape *shape)
{
	shape->name = cursor_uleb(c);
	shape->form = cursor_uleb(c);
	shape->constant = shape->form == DW_FORM_implicit_const ? cursor_leb128(c, true) : 0;
	return shape->name || shape->form;
}

/* Returns a cursor at the tag of the abbreviation `wanted`, or one that has failed. */
static struct cursor count_abbreviations(struct audit *audit, const struct audited_unit *unit,
					 uint64_t wanted)
{
	struct cursor c = audit->sections.abbrev, found = c;
	struct attribute_shape shape;

	found.failed = true;
	cursor_seek(&c, unit->abbrev_offset);

	size_t start = c.offset;
	for (uint64_t code; (code = cursor_uleb(&c));) {
		if (code == wanted && found.failed)
			found = c;
		cursor_uleb(&c);
		cursor_u8(&c);
		/* Some forms take no bytes, so each byte of the unit may be a DIE with all of
		 * these. */
		for (size_t count = 0; next_attribute(&c, &shape); count++)
			audit->cost += count < ABBREVIATION_ATTRIBUTES_MAX
					       ? 0
					       : cursor_remaining(&unit->dies);
	}
	audit->cost += c.offset - start;
	return found;
}

static bool count_line_table(struct audit *audit, uint64_t offset, bool has_code, struct error *err)
{
	struct cursor c = audit->sections.line;
	uint8_t offset_size;

	cursor_seek(&c, offset);
	cursor_enter_unit(&c, &offset_size);
	if (cursor_u16(&c) >= 5)
		cursor_u16(&c);

	uint64_t header_size = cursor_uint(&c, offset_size), size = cursor_remaining(&c);
	const uint8_t *header = cursor_bytes(&c, header_size);
	if (header && bytes_lack_nul(BYTES(header, header_size), DWARF_STRING_MAX))
		return fail_long_string(err);

	/* The other units share the table of one with code, for its list of files. */
	bool is_decoded = has_code || !header || !key_map_find(&audit->line_tables, offset + 1);
	audit->cost += is_decoded ? size : header_size + size / UNITS_PER_DECODING;
	return !header || key_map_put(&audit->line_tables, offset + 1, 0, err);
}

static bool count_tables(struct audit *audit, const struct audited_unit *unit, struct error *err)
{
	struct cursor die = unit->dies;
	struct cursor root = count_abbreviations(audit, unit, cursor_uleb(&die));
	bool has_code = cursor_uleb(&root) != DW_TAG_partial_unit && unit->has_code;

	cursor_u8(&root);
	for (struct attribute_shape shape; next_attribute(&root, &shape) && !die.failed;) {
		uint64_t value = form_read(&die, &unit->encoding, &shape.form) + shape.constant;

		if (shape.name == DW_AT_stmt_list && !die.failed)
			return count_line_table(audit, value, has_code, err);
	}
	return true;
}

/* A constant may be as long, and have no zero either. */
static bool check_inline_strings(const struct audit *audit, const struct audited_unit *unit,
				 struct error *err)
{
	struct unit_header header = { &audit->sections, .abbrev_offset = unit->abbrev_offset };
	SCOPED(abbreviations_fini) struct abbreviations table = { 0 };
	struct cursor c = unit->dies;

	if (!abbreviations_init(&table, &header, err))
		return err->kind != ERR_NO_MEMORY;
	while (cursor_remaining(&c)) {
		const struct abbreviation *entry = abbreviations_find(&table, cursor_uleb(&c));

		for (size_t i = 0; entry && i < entry->attribute_count; i++) {
			uint64_t form = abbreviations_shapes(&table, entry)[i].form;
			uint64_t start = form_read(&c, &unit->encoding, &form);

			if (form == DW_FORM_string && !c.failed &&
			    c.offset - start > DWARF_STRING_MAX)
				return fail_long_string(err);
		}
	}
	return true;
}

static bool check_units(struct audit *audit, struct cursor section, bool in_debug_types,
			struct error *err)
{
	uint64_t budget =
		sharing_budget(section.bytes.size,
			       audit->sections.abbrev.bytes.size + audit->sections.line.bytes.size);

	audit->cost = 0;
	for (struct audited_unit unit; next_unit(&section, in_debug_types, &unit);) {
		const struct cursor *c = &unit.dies;

		if (c->failed)
			continue;
		if (!count_tables(audit, &unit, err))
			return false;
		if (audit->cost > budget)
			return fail(err, ERR_BAD_INPUT,
				    "its units share absurdly large abbreviations or line tables");
		if (bytes_lack_nul(BYTES(c->bytes.data + c->offset, cursor_remaining(c)),
				   DWARF_STRING_MAX / 2) &&
		    !check_inline_strings(audit, &unit, err))
			return false;
	}
	return true;
}

/* libdw takes the sections of one such family. */
struct family {
	const char *prefix, *suffix;
};

static struct cursor section_of(const struct elf_image *image, struct family family,
				const char *stem)
{
	char name[64];

	snprintf(name, sizeof name, "%s.debug_%s%s", family.prefix, stem, family.suffix);

	struct cursor c = debug_section_cursor(image, name);
	c.name = stem;
	return c;
}

static bool check_family(const struct elf_image *image, struct family family, struct error *err)
{
	struct audit audit = { { .abbrev = section_of(image, family, "abbrev"),
				 .line = section_of(image, family, "line") } };
	bool done = check_units(&audit, section_of(image, family, "info"), false, err) &&
		    check_units(&audit, section_of(image, family, "types"), true, err);

	key_map_fini(&audit.line_tables);
	return done;
}

bool sharing_bound(const struct elf_image *image, struct error *err)
{
	for (uint32_t i = 1; i < image->section_count; i++)
		if (debug_section_holds_strings(&image->sections[i]))
			cut_strings(&image->sections[i]);
	return check_family(image, (struct family){ "", "" }, err) &&
	       check_family(image, (struct family){ "", ".dwo" }, err) &&
	       check_family(image, (struct family){ ".gnu.debuglto_", "" }, err);
}
