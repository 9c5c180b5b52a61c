#include "inspector/dwarf/abbreviations.h"

static int compare_codes(const void *left, const void *right)
{
	const struct abbreviation *a = left, *b = right;

	return COMPARE(a->code, b->code);
}

static void read_attributes(struct abbreviations *table, struct cursor *c,
			    struct abbreviation *entry)
{
	entry->first_attribute = table->attributes.count;
	for (;;) {
		struct attribute_shape shape = { .name = cursor_uleb(c) };

		shape.form = cursor_uleb(c);
		if (!shape.name && !shape.form)
			return;
		if (shape.form == DW_FORM_implicit_const)
			shape.constant = cursor_leb128(c, true);
		array_push(&table->attributes, shape);
		c->failed |= ++entry->attribute_count > ABBREVIATION_ATTRIBUTES_MAX;
	}
}

bool abbreviations_init(struct abbreviations *table, const struct unit_header *unit,
			struct error *err)
{
	struct cursor c = unit->sections->abbrev;
	struct abbreviation entry = { 0 };
	bool sorted = true;

	*table = (struct abbreviations){ 0 };
	cursor_seek(&c, unit->abbrev_offset);
	for (uint64_t code; cursor_remaining(&c) && (code = cursor_uleb(&c));) {
		sorted &= code > entry.code;
		entry = (struct abbreviation){ code, cursor_uleb(&c) };
		entry.has_children = cursor_u8(&c);
		read_attributes(table, &c, &entry);
		array_push(&table->entries, entry);
	}
	if (c.failed)
		return cursor_error(&c, err, "malformed abbreviation");
	if (!array_check(&table->entries, err) || !array_check(&table->attributes, err))
		return false;
	if (!sorted)
		array_sort(&table->entries, compare_codes);
	return true;
}

void abbreviations_fini(struct abbreviations *table)
{
	array_fini(&table->entries);
	array_fini(&table->attributes);
}

const struct abbreviation *abbreviations_find(const struct abbreviations *table, uint64_t code)
{
	const struct abbreviation *all = table->entries.items;
	size_t count = table->entries.count;

	/* Compilers number them from 1, without gaps. */
	if (code - 1 < count && all[code - 1].code == code)
		return &all[code - 1];
	return array_search(&table->entries, &(struct abbreviation){ code }, compare_codes);
}

void abbreviations_skip(const struct abbreviations *table, const struct abbreviation *entry,
			const struct encoding *encoding, struct cursor *c)
{
	const struct attribute_shape *shapes = abbreviations_shapes(table, entry);

	for (size_t i = 0; i < entry->attribute_count; i++)
		form_read(c, encoding, &(uint64_t){ shapes[i].form });
}

/* A form has a fixed size if it takes as many bytes to say all zeros as to say all ones. */
static int size_of_form(const struct encoding *encoding, uint64_t form)
{
	static const uint8_t zeros[16];
	static const uint64_t ones[2] = { UINT64_MAX, UINT64_MAX };
	struct cursor low = cursor_over("", BYTES_OF(zeros), false);
	struct cursor high = cursor_over("", BYTES_OF(ones), false);

	if (form == DW_FORM_indirect)
		return FORM_SIZE_VARIES;
	form_read(&low, encoding, &form);
	form_read(&high, encoding, &form);
	return !low.failed && !high.failed && low.offset == high.offset ? (int)low.offset
									: FORM_SIZE_VARIES;
}

struct form_sizes form_sizes_of(const struct encoding *encoding)
{
	struct form_sizes sizes;

	for (size_t form = 0; form < COUNT_OF(sizes.of); form++)
		sizes.of[form] = size_of_form(encoding, form);
	return sizes;
}
