#include "inspector/dwarf/abbreviations.h"

/* Some forms take no bytes, so without a limit a one-byte DIE could cost any amount of work. */
enum {
	ATTRIBUTES_MAX = 256
};

static int compare_codes(const void *left, const void *right)
{
	const struct abbreviation *a = left, *b = right;

	return (a->code > b->code) - (a->code < b->code);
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
		c->failed |= ++entry->attribute_count > ATTRIBUTES_MAX;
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
	return count ? bsearch(&(struct abbreviation){ code }, all, count, sizeof *all,
			       compare_codes)
		     : NULL;
}
