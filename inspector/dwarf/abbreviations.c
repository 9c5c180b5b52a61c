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
	entry->first_attribute = BUFFER_COUNT(&table->attributes, struct attribute_shape);
	for (;;) {
		struct attribute_shape shape = { .name = cursor_uleb(c) };

		shape.form = cursor_uleb(c);
		if (!shape.name && !shape.form)
			return;
		if (shape.form == DW_FORM_implicit_const)
			shape.constant = cursor_leb128(c, true);
		buffer_append(&table->attributes, &shape, sizeof shape);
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
		buffer_append(&table->entries, &entry, sizeof entry);
	}
	if (c.failed)
		return cursor_error(&c, err, "malformed abbreviation");
	if (!buffer_check(&table->entries, err) || !buffer_check(&table->attributes, err))
		return false;
	if (!sorted)
		qsort(table->entries.data, BUFFER_COUNT(&table->entries, struct abbreviation),
		      sizeof entry, compare_codes);
	return true;
}

void abbreviations_fini(struct abbreviations *table)
{
	buffer_fini(&table->entries);
	buffer_fini(&table->attributes);
}

const struct abbreviation *abbreviations_find(const struct abbreviations *table, uint64_t code)
{
	const struct abbreviation *all = BUFFER_ITEMS(&table->entries, struct abbreviation);
	size_t count = BUFFER_COUNT(&table->entries, struct abbreviation);

	/* Compilers number them from 1, without gaps. */
	if (code - 1 < count && all[code - 1].code == code)
		return &all[code - 1];
	return count ? bsearch(&(struct abbreviation){ code }, all, count, sizeof *all,
			       compare_codes)
		     : NULL;
}
