#include "inspector/types/writer/raw_die.h"

#define TEXT_FIELDS                                                                                \
	(FIELD_BIT(SLOT_NAME) | FIELD_BIT(SLOT_LINKAGE_NAME) | FIELD_BIT(SLOT_COMP_DIR) |          \
	 FIELD_BIT(SLOT_PRODUCER) | FIELD_BIT(FIELD_MIPS_LINKAGE_NAME))
#define REFERENCE_FIELDS                                                                           \
	(FIELD_BIT(SLOT_TYPE) | FIELD_BIT(SLOT_CONTAINING_TYPE) | FIELD_BIT(FIELD_SIBLING) |       \
	 FIELD_BIT(FIELD_ABSTRACT_ORIGIN) | FIELD_BIT(FIELD_SPECIFICATION))
#define FLAG_FIELDS                                                                                \
	(FIELD_BIT(SLOT_DECLARATION) | FIELD_BIT(SLOT_ARTIFICIAL) | FIELD_BIT(SLOT_VECTOR))
#define VALUELESS_FIELDS                                                                           \
	(FIELD_BIT(SLOT_DATA_LOCATION) | FIELD_BIT(SLOT_CALLING_CONVENTION) |                      \
	 FIELD_BIT(SLOT_EXTERNAL))

static unsigned field_of(const struct attribute_shape *shape)
{
	switch (shape->name) {
	case DW_AT_MIPS_linkage_name:
		return FIELD_MIPS_LINKAGE_NAME;
	case DW_AT_abstract_origin:
		return FIELD_ABSTRACT_ORIGIN;
	case DW_AT_specification:
		return FIELD_SPECIFICATION;
	case DW_AT_sibling:
		return FIELD_SIBLING;
	case DW_AT_decl_column:
		return FIELD_COLUMN;
	case DW_AT_str_offsets_base:
		return FIELD_STR_OFFSETS_BASE;
	case DW_AT_signature:
		return FIELD_SIGNATURE;
	case DW_AT_inline:
		return FIELD_INLINE;
	case DW_AT_low_pc:
	case DW_AT_ranges:
		return FIELD_CODE;
	case DW_AT_location:
		return shape->form == DW_FORM_sec_offset || shape->form == DW_FORM_loclistx
			       ? SLOT_NONE
			       : FIELD_STORAGE;
	default:
		return slot_of_attribute(shape->name);
	}
}

static bool make_plans(struct raw_unit *unit, struct error *err)
{
	const struct abbreviations *table = &unit->table;
	struct form_sizes sizes = form_sizes_of(&unit->header.encoding);

	unit->plans = calloc(table->entries.count + 1, sizeof *unit->plans);
	unit->fields = malloc(table->attributes.count + 1);
	if (!unit->plans || !unit->fields)
		return fail_no_memory(err);
	for (size_t i = 0; i < table->entries.count; i++) {
		const struct abbreviation *entry = &table->entries.items[i];
		const struct attribute_shape *shapes = abbreviations_shapes(table, entry);
		struct die_plan plan = { entry };

		if (!entry->tag || entry->tag > DW_TAG_hi_user)
			return fail(err, ERR_UNSUPPORTED, "an abbreviation has no valid tag");
		for (size_t j = 0; j < entry->attribute_count; j++) {
			unsigned field = field_of(&shapes[j]);

			/* As for libdw, the first of a name counts. */
			unit->fields[entry->first_attribute + j] =
				(uint8_t)(plan.fields & FIELD_BIT(field) ? SLOT_NONE : field);
			plan.fields |= FIELD_BIT(field);
			plan.size = form_sizes_add(&sizes, plan.size, shapes[j].form);
		}
		plan.fields &= ~FIELD_BIT(SLOT_NONE);
		unit->plans[i] = plan;
	}
	return true;
}

bool raw_unit_init(struct raw_unit *unit, Dwarf_Die *root, const struct debug_sections *sections,
		   struct cursor str_offsets, struct error *err)
{
	struct raw_die first;

	*unit = (struct raw_unit){ .str_offsets = str_offsets };
	if (!unit_header_read(root, sections, &unit->header))
		return fail(err, ERR_UNSUPPORTED, "a unit is not in .debug_info");
	if (!abbreviations_init(&unit->table, &unit->header, err) || !make_plans(unit, err))
		return false;
	die_number(root, DW_AT_language, &unit->language);

	struct cursor c = unit->dies = unit_header_dies(&unit->header);
	const struct die_plan *plan = raw_unit_next(unit, &c);
	if (!plan)
		return cursor_error(&c, err, "malformed unit");
	if (!raw_unit_read(unit, plan, &c, FIELD_BIT(FIELD_STR_OFFSETS_BASE), &first, err))
		return false;
	unit->str_offsets.failed = !raw_die_has_value(&first, FIELD_STR_OFFSETS_BASE);
	if (!unit->str_offsets.failed)
		unit->str_offsets_base = first.values[FIELD_STR_OFFSETS_BASE].number;
	return true;
}

void raw_unit_fini(struct raw_unit *unit)
{
	abbreviations_fini(&unit->table);
	line_table_fini(&unit->lines);
	free(unit->plans);
	free(unit->fields);
	free(unit->file_strings);
	*unit = (struct raw_unit){ 0 };
}

void raw_unit_skip(const struct raw_unit *unit, const struct die_plan *plan, struct cursor *c)
{
	if (plan->size != FORM_SIZE_VARIES)
		cursor_bytes(c, (uint64_t)plan->size);
	else
		abbreviations_skip(&unit->table, plan->entry, &unit->header.encoding, c);
}

static const char *text_of(const struct raw_unit *unit, uint64_t form, uint64_t value)
{
	if (form == DW_FORM_strx || (form >= DW_FORM_strx1 && form <= DW_FORM_strx4)) {
		unsigned width = unit->header.encoding.offset_size;
		struct cursor c = unit->str_offsets;

		c.failed |= value > c.bytes.size;
		cursor_seek(&c, unit->str_offsets_base + value * width);
		value = cursor_uint(&c, width);
		form = c.failed ? 0 : DW_FORM_strp;
	}
	return form_string(unit->header.sections, &unit->dies, form, value);
}

static bool is_constant(uint64_t form)
{
	return form == DW_FORM_data1 || form == DW_FORM_data2 || form == DW_FORM_data4 ||
	       form == DW_FORM_data8 || form == DW_FORM_udata || form == DW_FORM_sdata ||
	       form == DW_FORM_implicit_const;
}

static bool take_value(struct raw_die *die, unsigned field, uint64_t form, uint64_t number)
{
	const struct raw_unit *unit = die->unit;
	union slot_value *value = &die->values[field];
	uint64_t bit = FIELD_BIT(field);
	bool valued = true;

	value->number = number;
	if (bit & TEXT_FIELDS) {
		if (!(value->text = text_of(unit, form, number)))
			return false;
		valued = *value->text;
	} else if (bit & REFERENCE_FIELDS) {
		if (form != DW_FORM_ref_addr) {
			if (form < DW_FORM_ref1 || form > DW_FORM_ref_udata ||
			    number >= unit->dies.bytes.size - unit->header.offset)
				return false;
			value->number += unit->header.offset;
		}
	} else if (bit & FLAG_FIELDS) {
		valued = form != DW_FORM_flag_present && (form != DW_FORM_flag || !number);
	} else {
		valued = field == FIELD_STR_OFFSETS_BASE ||
			 (is_constant(form) && !(bit & VALUELESS_FIELDS));
		if (field == SLOT_CONST_VALUE && (int64_t)number < 0 &&
		    (form == DW_FORM_sdata || form == DW_FORM_implicit_const))
			die->present |= FIELD_BIT(SLOT_NEGATIVE);
	}
	die->valued |= valued ? bit : 0;
	return true;
}

bool raw_unit_read(struct raw_unit *unit, const struct die_plan *plan, struct cursor *c,
		   uint64_t wanted, struct raw_die *die, struct error *err)
{
	const struct abbreviation *entry = plan->entry;
	const struct attribute_shape *shapes = abbreviations_shapes(&unit->table, entry);
	const uint8_t *fields = unit->fields + entry->first_attribute;

	wanted &= plan->fields;
	die->unit = unit;
	die->tag = (int)entry->tag;
	die->has_children = entry->has_children;
	die->present = wanted;
	die->valued = 0;
	for (size_t i = 0; i < entry->attribute_count; i++) {
		uint64_t form = shapes[i].form;
		uint64_t number = form_read(c, &unit->header.encoding, &form) + shapes[i].constant;

		if (c->failed)
			return cursor_error(c, err, "malformed entry");
		if (wanted & FIELD_BIT(fields[i]) && !take_value(die, fields[i], form, number))
			return fail(err, ERR_UNSUPPORTED, "an attribute leads out of the file");
	}
	die->end = c->offset;
	return true;
}
