#include "inspector/search/name_collector.h"

#include "inspector/dwarf/fingerprint.h"
#include "inspector/dwarf/location.h"
#include "inspector/dwarf/member.h"
#include "inspector/dwarf/peel.h"
#include "inspector/dwarf/scopes.h"
#include "inspector/dwarf/units.h"
#include "inspector/search/name_record.h"

struct collector {
	Dwarf *dwarf;
	struct buffer *out;
	struct locator locator;
	struct scopes scopes;
	struct buffer qualified;
	struct key_map listed;  /* the keys of all that has a record */
	struct key_map memo;    /* for fingerprints, within a unit */
	struct key_map entered; /* the anonymous types within the type at hand */
};

static void collector_fini(struct collector *collector)
{
	locator_fini(&collector->locator);
	scopes_fini(&collector->scopes);
	buffer_fini(&collector->qualified);
	key_map_fini(&collector->listed);
	key_map_fini(&collector->memo);
	key_map_fini(&collector->entered);
}

static bool add_parts(struct collector *collector, Dwarf_Die *type, unsigned depth,
		      struct error *err);

/* The members of a struct or union with no name count as those of what holds or names it. */
static bool add_anonymous_parts(struct collector *collector, Dwarf_Die *holder, unsigned depth,
				struct error *err)
{
	Dwarf_Die type;

	if (depth > DIE_DEPTH_MAX)
		return fail_too_deep(holder, err);
	if (!die_type(holder, &type, err) || !type_peel(&type, PEEL_ARRAYS, err))
		return false;
	if (!type_kind_has_members(type_kind_of(&type)) || die_name(&type) ||
	    key_map_find(&collector->entered, die_key(&type)))
		return true;
	return key_map_put(&collector->entered, die_key(&type), 0, err) &&
	       add_parts(collector, &type, depth + 1, err);
}

static bool add_parts(struct collector *collector, Dwarf_Die *type, unsigned depth,
		      struct error *err)
{
	struct children each = children_of(type);

	while (children_next(&each)) {
		bool is_member =
			each.tag == DW_TAG_member && member_takes_room(&each.die, each.tag);
		struct name_record part = { .kind = is_member ? NAME_MEMBER : NAME_ENUMERATOR,
					    .name = die_name(&each.die) };

		if (part.name && (is_member || each.tag == DW_TAG_enumerator))
			name_record_write(&part, collector->out);
		if (is_member && !add_anonymous_parts(collector, &each.die, depth, err))
			return false;
	}
	return children_check(&each, err);
}

static bool add_type(struct collector *collector, Dwarf_Die *type, enum type_kind kind,
		     struct error *err)
{
	struct name_record record = { .kind = (uint8_t)kind, .size = NAME_SIZE_UNKNOWN };

	if (type_is_declaration(type))
		return true;
	if (!scopes_name(&collector->scopes, type, &collector->qualified, &record.name, err))
		return false;
	if (!record.name && kind != TYPE_ENUM)
		return true;
	if (!type_fingerprint(&collector->memo, &collector->scopes, type, &record.key, err))
		return false;
	record.key = hash_text(record.key, record.name);
	if (key_map_find(&collector->listed, record.key))
		return true;

	struct type_id id = type_id_of(collector->dwarf, type);
	record.id = id.text;
	record.name = record.name ?: "";
	die_number(type, DW_AT_byte_size, &record.size);
	name_record_write(&record, collector->out);
	key_map_fini(&collector->entered);
	return key_map_put(&collector->listed, record.key, 0, err) &&
	       (kind == TYPE_TYPEDEF ? add_anonymous_parts : add_parts)(collector, type, 0, err);
}

static bool add_symbol(struct collector *collector, Dwarf_Die *die, enum name_kind kind,
		       struct error *err)
{
	struct name_record record = { .kind = (uint8_t)kind };
	struct definition_place location;
	bool located;

	if (!locator_find(&collector->locator, die, &location, &located, err))
		return false;
	if (!located)
		return true;
	if (!scopes_name(&collector->scopes, die, &collector->qualified, &record.name, err))
		return false;

	uint64_t key = hash_text(kind, record.name);
	if (!record.name || key_map_find(&collector->listed, key))
		return true;
	name_record_write(&record, collector->out);
	return key_map_put(&collector->listed, key, 0, err);
}

static bool visit(void *context, const struct walk_step *step, struct error *err)
{
	enum type_kind kind = type_kind_of_tag(step->tag);
	Dwarf_Die *die = step->die;

	if (kind != TYPE_NONE)
		return add_type(context, die, kind, err);
	if (step->tag == DW_TAG_subprogram)
		return add_symbol(context, die, NAME_FUNCTION, err);
	if (step->tag == DW_TAG_variable && !step->local)
		return add_symbol(context, die, NAME_VARIABLE, err);
	return true;
}

bool names_collect(struct debug_file *file, struct catalog *catalog, struct buffer *out,
		   struct error *err)
{
	SCOPED(collector_fini)
	struct collector collector = { .out = out, .locator = { file } };
	AUTO_ARRAY struct unit_array units = { 0 };

	if (!debug_file_dwarf(file, catalog, &collector.dwarf, err) ||
	    !units_collect(collector.dwarf, &file->skeletons, &units, err))
		return false;
	if (file->skeletons.unread)
		name_record_write(&(struct name_record){ NAME_GAP, "" }, out);
	ARRAY_FOREACH(each, &units) {
		key_map_fini(&collector.memo);
		if (!unit_walk(&each->root, WALK_LOCALS, visit, &collector, err))
			return false;
	}
	return buffer_check(out, err);
}
