#include "inspector/explain/member_path.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"
#include "inspector/dwarf/member.h"

enum {
	DIMENSIONS_MAX = 8
};

struct descent {
	struct unfolding unfolding;
	const struct pointer_use *use;
	struct buffer text;
	struct member_paths *paths;
	bool has_too_many, has_bits;
};

/* How the path has come to a type. */
struct route {
	const char *separator; /* before the next member's name */
	bool has_member, has_element;
};

static bool descend(struct descent *descent, Dwarf_Die type, uint64_t offset, struct route route,
		    struct error *err);

/* What follows the last dot or arrow. */
static const char *last_member(const char *path)
{
	const char *last = path;

	for (; *path; path++)
		if (*path == '.' || *path == '>')
			last = path + 1;
	return last;
}

static void add_path(struct descent *descent, Dwarf_Die type, bool is_exact, struct route route)
{
	struct member_paths *paths = descent->paths;
	struct member_path path = { .type = type,
				    .is_exact = is_exact,
				    .is_member = route.has_member };

	/* An offset in a register that selects no element is arithmetic that types do not show. */
	if (descent->use->index && !route.has_element)
		return;
	if (descent->text.size >= sizeof path.text) {
		descent->has_too_many = true;
		return;
	}
	text_copy(path.text, sizeof path.text, buffer_text(&descent->text), descent->text.size);
	/* The kernel's struct_group() gives the same members a second, longer name. */
	for (size_t i = 0; i < paths->count; i++) {
		struct member_path *known = &paths->items[i];
		size_t group = (size_t)(last_member(known->text) - known->text);

		if (die_key(&known->type) == die_key(&type) &&
		    strncmp(known->text, path.text, group) == 0 &&
		    text_equal(known->text + group, last_member(path.text)))
			return;
	}
	if (paths->count == MEMBER_PATHS_MAX)
		descent->has_too_many = true;
	else
		paths->items[paths->count++] = path;
}

static bool descend_array(struct descent *descent, Dwarf_Die *array, uint64_t offset,
			  struct route route, struct error *err)
{
	struct children each = children_of(array);
	uint64_t counts[DIMENSIONS_MAX], strides[DIMENSIONS_MAX], stride;
	size_t dimensions = 0;
	Dwarf_Die element;

	while (children_next(&each)) {
		if (each.tag != DW_TAG_subrange_type)
			continue;
		if (dimensions == DIMENSIONS_MAX)
			return true;
		if (!subrange_count(&each.die, &counts[dimensions]))
			counts[dimensions] = 0;
		dimensions++;
	}
	if (!children_check(&each, err) || !die_type(array, &element, err) ||
	    !type_size(descent->unfolding.index, element, &stride, err))
		return false;
	for (size_t i = dimensions; i--;) {
		strides[i] = stride;
		if (!stride || stride == SIZE_UNKNOWN ||
		    __builtin_mul_overflow(stride, counts[i], &stride))
			return true;
	}
	for (size_t i = 0; i < dimensions; i++) {
		buffer_printf(&descent->text, "[%" PRIu64 "]", offset / strides[i]);
		offset %= strides[i];
	}
	route.has_element = true;
	return descend(descent, element, offset, route, err);
}

static bool overlaps(const struct record_field *field, uint64_t offset, uint64_t size)
{
	return field->placed && field->size && field->bit_offset < 8 * (offset + size) &&
	       field_end_bit(field) > 8 * offset;
}

/* Whether a flexible array, which the field may be or end in, could reach that far. */
static bool may_go_on(const struct record_field *field, bool ends_record, uint64_t offset)
{
	return ends_record && field->placed && !field->bit_size &&
	       offset >= field->offset + field->size;
}

static bool descend_record(struct descent *descent, Dwarf_Die *type, uint64_t offset,
			   struct route route, struct error *err)
{
	SCOPED(record_fini) struct record record = { 0 };
	size_t length = descent->text.size;
	uint64_t reach = 1;

	if (!unfolding_enter(&descent->unfolding, type, &record, err))
		return false;
	/* A bit field is fetched with its neighbours, so any of them may be the one that is meant.
	 */
	for (size_t i = 0; i < record.count; i++)
		if (record.fields[i].bit_size &&
		    overlaps(&record.fields[i], offset, descent->use->size)) {
			reach = descent->use->size;
			descent->has_bits = true;
		}
	for (size_t i = 0; i < record.count; i++) {
		const struct record_field *field = &record.fields[i];
		struct route inner = route;

		if (!overlaps(field, offset, reach) &&
		    !may_go_on(field, i + 1 == record.count || die_tag(type) == DW_TAG_union_type,
			       offset))
			continue;
		buffer_truncate(&descent->text, length);
		if (field->name) {
			buffer_printf(&descent->text, "%s%.256s", route.separator, field->name);
			inner = (struct route){ ".", true, route.has_element };
		}
		if (field->bit_size)
			add_path(descent, field->type, false, inner);
		else if (!descend(descent, field->type, MAX(offset, field->offset) - field->offset,
				  inner, err))
			return false;
	}
	descent->unfolding.depth--;
	return true;
}

static bool descend(struct descent *descent, Dwarf_Die type, uint64_t offset, struct route route,
		    struct error *err)
{
	Dwarf_Die resolved = type;
	uint64_t size;

	if (descent->text.size >= sizeof descent->paths->items->text) {
		descent->has_too_many = true;
		return true;
	}
	if (!type_resolve(descent->unfolding.index, &resolved, err) ||
	    !type_size(descent->unfolding.index, resolved, &size, err))
		return false;
	if (size == SIZE_UNKNOWN)
		return true;
	if (type_kind_has_members(type_kind_of(&resolved)))
		return descend_record(descent, &resolved, offset, route, err);
	if (die_tag(&resolved) == DW_TAG_array_type)
		return (size && offset >= size) ||
		       descend_array(descent, &resolved, offset, route, err);
	if (offset < size)
		add_path(descent, type, !offset && size == descent->use->size, route);
	return true;
}

/* Of the members of a union, those that have the place and size of the access. */
static void keep_exact(struct member_paths *paths)
{
	size_t kept = 0;

	for (size_t i = 0; i < paths->count; i++)
		if (paths->items[i].is_exact)
			paths->items[kept++] = paths->items[i];
	paths->count = kept ?: paths->count;
}

/* Takes the pointer for one to the first of many. */
static bool descend_element(struct descent *descent, Dwarf_Die target, uint64_t size,
			    struct error *err)
{
	const struct pointer_use *use = descent->use;

	buffer_truncate(&descent->text, 0);
	buffer_printf(&descent->text, "%.256s[%" PRIu64 "]", use->name, use->offset / size);
	return descend(descent, target, use->offset % size,
		       (struct route){ ".", .has_element = true }, err);
}

static bool descend_pointer(struct descent *descent, Dwarf_Die target, struct error *err)
{
	const struct pointer_use *use = descent->use;
	Dwarf_Die resolved = target;
	uint64_t size;

	if (!type_resolve(descent->unfolding.index, &resolved, err) ||
	    !type_size(descent->unfolding.index, resolved, &size, err))
		return false;
	if (size == SIZE_UNKNOWN)
		return true;
	if (type_kind_has_members(type_kind_of(&resolved))) {
		buffer_printf(&descent->text, "%.256s", use->name);
		if (!descend(descent, target, use->offset, (struct route){ "->" }, err))
			return false;
		/* What lies at a constant offset behind a struct is seldom another of its kind. */
		return descent->paths->count || !size || !use->index || use->index % size ||
		       use->offset - use->index >= size ||
		       descend_element(descent, target, size, err);
	}
	if (die_tag(&resolved) == DW_TAG_array_type)
		return !size || descend_element(descent, target, size, err);
	if (!size || size != use->size || use->offset % size)
		return true;
	if (use->offset || use->is_indexed)
		return descend_element(descent, target, size, err);
	buffer_printf(&descent->text, "*%.256s", use->name);
	add_path(descent, target, true, (struct route){ 0 });
	return true;
}

bool member_paths_find(struct type_index *index, const struct pointer_use *use,
		       struct member_paths *paths, struct error *err)
{
	struct descent descent = { { index }, use, .paths = paths };
	Dwarf_Die type = use->type;

	paths->count = 0;
	if (!type_resolve(index, &type, err))
		return false;
	if (use->offset >= TYPE_SIZE_MAX || !tag_is_pointer(die_tag(&type)))
		return true;

	bool done = die_type(&type, &type, err) && descend_pointer(&descent, type, err) &&
		    buffer_check(&descent.text, err);
	buffer_fini(&descent.text);
	if (descent.has_too_many)
		paths->count = 0;
	if (!descent.has_bits)
		keep_exact(paths);
	return done;
}
