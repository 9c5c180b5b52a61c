#include "inspector/types/record.h"

#include <sys/param.h>

#include "base/text.h"
#include "inspector/dwarf/member.h"

enum {
	UNFOLDED_DEPTH_MAX = 128,
	UNFOLDED_FIELDS_MAX = 50000,
};

static void choose_storage(struct record_field *field, uint64_t record_size)
{
	uint64_t end = (field_end_bit(field) + 7) / 8;
	uint64_t unit = field->size ? field->offset - field->offset % field->size : 0;

	if (end <= unit + field->size && unit + field->size <= record_size)
		field->offset = unit;
	else
		field->size = end - field->offset;
}

static bool read_field(struct type_index *index, Dwarf_Die *die, uint64_t record_size,
		       struct record_field *field, struct error *err)
{
	struct member_place place;

	if (!member_place(die, &place, err) || !die_type(die, &field->type, err) ||
	    !type_size(index, field->type, &field->size, err))
		return false;
	field->placed = place.fixed;
	field->sized = field->size != SIZE_UNKNOWN;
	field->size = field->sized ? field->size : 0;
	field->bit_offset = place.bit_offset;
	field->bit_size = place.bit_size;
	field->offset = place.bit_offset / 8;
	if (field->bit_size)
		choose_storage(field, record_size);
	if (die_has(die, DW_AT_alignment))
		die_number(die, DW_AT_alignment, &field->alignment);

	if (die_tag(die) == DW_TAG_inheritance)
		field->role = field->placed ? FIELD_BASE : FIELD_VIRTUAL_BASE;
	else if ((field->name = die_name(die)) && text_starts_with(field->name, "_vptr") &&
		 die_flag(die, DW_AT_artificial))
		field->role = FIELD_VTABLE;
	return true;
}

bool record_read_field(struct type_index *index, Dwarf_Die *type, Dwarf_Die *member,
		       struct record_field *field, struct error *err)
{
	uint64_t size;

	*field = (struct record_field){ 0 };
	return type_size(index, *type, &size, err) &&
	       read_field(index, member, size == SIZE_UNKNOWN ? 0 : size, field, err);
}

struct field_reader {
	struct type_index *index;
	uint64_t record_size;
	uintptr_t furthest;
	struct record_field_array *fields;
};

/* A Rust enum is a struct with a variant part, which holds the discriminant and the variants. */
static bool read_fields(struct field_reader *reader, Dwarf_Die *parent, enum field_role role,
			unsigned depth, struct error *err)
{
	struct children each = children_in_walk(parent, &reader->furthest);

	if (depth > DIE_DEPTH_MAX)
		return fail_too_deep(parent, err);
	while (children_next(&each)) {
		struct record_field field = { .role = role, .order = reader->fields->count };

		if (member_takes_room(&each.die, each.tag)) {
			if (!read_field(reader->index, &each.die, reader->record_size, &field, err))
				return false;
			array_push(reader->fields, field);
		} else if ((each.tag == DW_TAG_variant_part || each.tag == DW_TAG_variant) &&
			   !read_fields(reader, &each.die,
					each.tag == DW_TAG_variant ? FIELD_VARIANT
								   : FIELD_DISCRIMINANT,
					depth + 1, err)) {
			return false;
		}
	}
	return children_check(&each, err) && array_check(reader->fields, err);
}

static int by_offset(const void *left, const void *right)
{
	const struct record_field *a = left, *b = right;

	if (a->placed != b->placed)
		return b->placed - a->placed;
	return COMPARE(a->bit_offset, b->bit_offset) ?: COMPARE(a->order, b->order);
}

bool record_init(struct record *record, struct type_index *index, Dwarf_Die *type,
		 struct error *err)
{
	AUTO_ARRAY struct record_field_array fields = { 0 };

	*record = (struct record){ 0 };
	if (!type_size(index, *type, &record->size, err))
		return false;
	if (record->size == SIZE_UNKNOWN)
		record->size = 0;
	if (!read_fields(&(struct field_reader){ index, record->size, .fields = &fields }, type,
			 FIELD_MEMBER, 0, err))
		return false;
	array_sort(&fields, by_offset);
	record->count = fields.count;
	record->fields = TAKE(fields.items);
	return true;
}

void record_fini(struct record *record)
{
	free(record->fields);
}

bool field_inner_record(const struct record_field *field, Dwarf_Die *inner, struct error *err)
{
	bool anonymous = !field->name && field->role == FIELD_MEMBER;

	*inner = field->type;
	if (!type_peel(inner, anonymous ? PEEL_TYPEDEFS : PEEL_ARRAYS, err))
		return false;
	if (!type_kind_has_members(type_kind_of(inner)) || field_is_base(field) ||
	    (!anonymous && die_name(inner)))
		*inner = (Dwarf_Die){ 0 };
	return true;
}

bool field_name(struct type_index *index, const struct record_field *field, struct buffer *storage,
		const char **name, struct error *err)
{
	Dwarf_Die type = field->type;

	*name = field->name;
	return !field_is_base(field) || scopes_name(&index->scopes, &type, storage, name, err);
}

bool field_enter_array(struct type_index *index, struct record_field *field, const char **path,
		       bool *exists, struct error *err)
{
	Dwarf_Die array = field->type;
	const char *rest = *path;
	uint64_t position = 0, size;

	*exists = false;
	if (!type_resolve(index, &array, err))
		return false;
	if (die_tag(&array) != DW_TAG_array_type)
		return true;

	struct children each = children_of(&array);
	while (children_next(&each)) {
		uint64_t count = 0;
		char *end;

		if (*rest != '[')
			return true;

		uint64_t number = strtoull(rest + 1, &end, 10);
		/* A flexible array has no bound, or one of 0. */
		if ((subrange_count(&each.die, &count) && count && number >= count) ||
		    __builtin_mul_overflow(position, count, &position) ||
		    __builtin_add_overflow(position, number, &position))
			return true;
		rest = end + 1;
	}
	if (!children_check(&each, err) || !die_type(&array, &field->type, err) ||
	    !type_size(index, field->type, &size, err))
		return false;
	if (rest == *path || size == SIZE_UNKNOWN || (size && position > TYPE_SIZE_MAX / size))
		return true;
	field->offset += position * size;
	field->size = size;
	*exists = true;
	*path = rest;
	return true;
}

bool unfolding_enter(struct unfolding *unfolding, Dwarf_Die *type, struct record *record,
		     struct error *err)
{
	unfolding->depth++;
	if (!type_kind_has_members(type_kind_of(type)))
		return true;
	if (unfolding->depth > UNFOLDED_DEPTH_MAX)
		return fail_too_deep(type, err);
	if (!record_init(record, unfolding->index, type, err))
		return false;
	unfolding->fields += record->count;
	return unfolding->fields <= UNFOLDED_FIELDS_MAX ||
	       fail(err, ERR_LIMIT, "the type unfolds to more than %d members",
		    UNFOLDED_FIELDS_MAX);
}

static void add_gap(struct gap_array *gaps, int kind, uint64_t from, uint64_t to)
{
	if (from < to)
		array_push(gaps, (struct gap){ kind, from, to - from });
}

/* Of the unused bits `from`..`to`, those in `free_from`..`free_to` are in no field's storage. */
static void split_gap(struct gap_array *gaps, int kind, uint64_t from, uint64_t to,
		      uint64_t free_from, uint64_t free_to)
{
	if (free_from >= free_to) {
		add_gap(gaps, GAP_BITS, from, to);
		return;
	}
	add_gap(gaps, GAP_BITS, from, free_from);
	add_gap(gaps, kind, free_from, free_to);
	add_gap(gaps, GAP_BITS, free_to, to);
}

bool record_gaps(const struct record *record, struct gap_array *gaps, struct error *err)
{
	/* The storage of a wide bit field may start before the fields that precede it. */
	AUTO_FREE uint64_t *next_storage = calloc(record->count + 1, sizeof *next_storage);
	uint64_t used = 0, covered = 0, end = 8 * record->size;
	bool known = true;

	if (!next_storage)
		return fail_no_memory(err);
	next_storage[record->count] = end;
	for (size_t i = record->count; i-- > 0;)
		next_storage[i] = record->fields[i].placed
					  ? MIN(next_storage[i + 1], 8 * record->fields[i].offset)
					  : end;
	for (size_t i = 0; i < record->count; i++) {
		const struct record_field *field = &record->fields[i];

		/* What follows the last placed field is a virtual base, not padding. */
		if (!field->placed)
			return array_check(gaps, err);
		if (known)
			split_gap(gaps, GAP_HOLE, used, field->bit_offset, covered,
				  next_storage[i]);
		used = MAX(used, field_end_bit(field));
		covered = MAX(covered, 8 * (field->offset + field->size));
		known = field->sized;
	}
	if (known)
		split_gap(gaps, GAP_PADDING, used, end, covered, end);
	return array_check(gaps, err);
}
