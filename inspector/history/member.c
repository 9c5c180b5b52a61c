#include "inspector/history/member.h"

#include "base/text.h"
#include "inspector/dwarf/member.h"
#include "inspector/types/describe.h"
#include "inspector/types/spell.h"

enum {
	/* Anonymous members could otherwise double the work at each level. */
	MEMBERS_MAX = 1 << 20
};

/* A walk through a record and its anonymous members. It reads no other member's type. */
struct member_search {
	struct type_index *index;
	struct bytes wanted;
	member_visitor *visit; /* or NULL */
	void *context;
	size_t passed;

	bool is_found;
	struct record_field field;
	uint64_t base; /* the offset of the field's record */
};

static bool is_wanted(struct member_search *search, const char *name)
{
	if (search->visit)
		search->visit(search->context, name);
	return strlen(name) == search->wanted.size &&
	       !memcmp(name, search->wanted.data, search->wanted.size);
}

static bool search_record(struct member_search *search, Dwarf_Die record, uint64_t base,
			  unsigned depth, struct error *err)
{
	if (!type_resolve(search->index, &record, err))
		return false;
	if (!type_kind_has_members(type_kind_of(&record)))
		return true;

	struct children each = children_of(&record);
	while (!search->is_found && children_next(&each)) {
		if (depth > DIE_DEPTH_MAX || ++search->passed > MEMBERS_MAX)
			return fail_too_deep(&record, err);
		if (!member_takes_room(&each.die, each.tag))
			continue;

		const char *name = die_name(&each.die);
		if (name && !is_wanted(search, name))
			continue;
		if (!record_read_field(search->index, &record, &each.die, &search->field, err))
			return false;
		search->is_found = name != NULL;
		search->base = base;
		if (!name && search->field.placed &&
		    !search_record(search, search->field.type, base + search->field.offset,
				   depth + 1, err))
			return false;
	}
	return children_check(&each, err);
}

static bool describe_enumerator(Dwarf_Die type, const char *name, cJSON *facts,
				struct dead_end *end, struct error *err)
{
	AUTO_ARRAY struct enumerator_array all = { 0 };

	if (!enumerators_read(&type, &all, err))
		return false;
	ARRAY_FOREACH(each, &all)
		if (end->rest && text_equal(each->name, name)) {
			describe_value(each, facts);
			end->rest = NULL;
		}
	return true;
}

bool member_describe(const struct found_type *type, const char *path, cJSON *facts,
		     struct dead_end *end, struct error *err)
{
	struct member_search search = { type->index, .field.type = type->die };

	*end = (struct dead_end){ type->die, path };
	if (type_kind_of(&end->type) == TYPE_ENUM)
		return describe_enumerator(type->die, path, facts, end, err);
	while (*path) {
		*end = (struct dead_end){ search.field.type, path += *path == '.' };
		search.wanted = BYTES(path, strcspn(path, ".["));
		search.is_found = false;
		path += search.wanted.size;
		if (search.wanted.size ? !search_record(&search, end->type,
							search.base + search.field.offset, 0, err)
				       : !field_enter_array(type->index, &search.field, &path,
							    &search.is_found, err))
			return false;
		if (!search.is_found)
			return true;
	}
	end->rest = NULL;
	describe_place(&search.field, search.base, facts);
	return spell_to_json(type->index, search.field.type, NULL, facts, "type", err);
}

bool member_names(struct type_index *index, Dwarf_Die type, member_visitor *visit, void *context,
		  struct error *err)
{
	AUTO_ARRAY struct enumerator_array all = { 0 };

	if (type_kind_of(&type) != TYPE_ENUM)
		return search_record(&(struct member_search){ index, BYTES("", 0), visit, context },
				     type, 0, 0, err);
	if (!enumerators_read(&type, &all, err))
		return false;
	ARRAY_FOREACH(each, &all)
		visit(context, each->name);
	return true;
}
