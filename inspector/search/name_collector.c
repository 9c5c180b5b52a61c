#include "inspector/search/name_collector.h"

#include <sys/param.h>

#include "inspector/dwarf/fingerprint.h"
#include "inspector/dwarf/member.h"
#include "inspector/dwarf/peel.h"
#include "inspector/dwarf/scopes.h"
#include "inspector/dwarf/units.h"
#include "inspector/search/name_record.h"
#include "inspector/types/writer/packing.h"

enum {
	STEPS_MIN = 1 << 20
};

struct collector {
	Dwarf *dwarf;
	struct buffer *out;
	bool is_of_kernel;
	struct definitions definitions; /* without a packing */
	struct scopes scopes;
	struct buffer qualified;
	struct key_map listed;  /* the keys of all that has a record */
	struct key_map memo;    /* for fingerprints, within a unit */
	unsigned holders;       /* how many members with names hold the type at hand */
	struct key_map entered; /* the anonymous types within the type at hand */
	int64_t steps_left;     /* any number of types can hold one anonymous one */
};

static void collector_fini(struct collector *collector)
{
	definitions_fini(&collector->definitions);
	scopes_fini(&collector->scopes);
	buffer_fini(&collector->qualified);
	key_map_fini(&collector->listed);
	key_map_fini(&collector->memo);
	key_map_fini(&collector->entered);
}

static bool add_parts(struct collector *collector, Dwarf_Die *type, uint32_t base, unsigned depth,
		      struct error *err);

/* The members of a struct or union with no name count as those of what holds or names it. */
static bool add_anonymous_parts(struct collector *collector, Dwarf_Die *holder, uint32_t base,
				unsigned depth, struct error *err)
{
	Dwarf_Die type;

	if (depth > DIE_DEPTH_MAX)
		return fail_too_deep(holder, err);
	if (!die_type(holder, &type, err) || !type_peel(&type, PEEL_ARRAYS, err))
		return false;
	if (!type_kind_has_members(type_kind_of(&type)) || die_name(&type) ||
	    key_map_find(&collector->entered, die_key(&type)))
		return true;

	bool is_named = die_tag(holder) == DW_TAG_member && die_name(holder);
	collector->holders += is_named;

	bool done = key_map_put(&collector->entered, die_key(&type), 0, err) &&
		    add_parts(collector, &type, base, depth + 1, err);
	collector->holders -= is_named;
	return done;
}

static bool place_member(Dwarf_Die *member, uint32_t base, struct name_record *record,
			 struct error *err)
{
	struct member_place place;

	if (!member_place(member, &place, err))
		return false;
	record->bit_offset = place.fixed
				     ? (uint32_t)MIN(base + place.bit_offset, NAME_OFFSET_UNKNOWN)
				     : NAME_OFFSET_UNKNOWN;
	record->is_bit_field = place.bit_size;
	return true;
}

/* `base` is where `type` starts within the type at hand, in bits. */
static bool add_parts(struct collector *collector, Dwarf_Die *type, uint32_t base, unsigned depth,
		      struct error *err)
{
	struct children each = children_of(type);

	while (children_next(&each)) {
		bool is_member =
			each.tag == DW_TAG_member && member_takes_room(&each.die, each.tag);
		enum name_kind kind = collector->holders ? NAME_INNER_MEMBER : NAME_MEMBER;
		struct name_record part = { .kind = is_member ? kind : NAME_ENUMERATOR,
					    .name = die_name(&each.die) };

		collector->steps_left -= 1 + (int64_t)strlen(part.name ?: "") / 16;
		if (collector->steps_left < 0)
			return fail(err, ERR_BAD_INPUT, "its types unfold absurdly far");
		if (is_member && !place_member(&each.die, base, &part, err))
			return false;
		if (part.name && (is_member || each.tag == DW_TAG_enumerator))
			name_record_write(&part, collector->out);
		if (is_member &&
		    !add_anonymous_parts(collector, &each.die, part.bit_offset, depth, err))
			return false;
	}
	return children_check(&each, err);
}

/* `fingerprint` is 0 if it is not known yet. */
static bool add_type(struct collector *collector, Dwarf_Die *type, uint64_t fingerprint,
		     struct error *err)
{
	enum type_kind kind = type_kind_of(type);
	struct name_record record = { .kind = (uint8_t)kind, .size = NAME_SIZE_UNKNOWN };

	if (type_is_declaration(type))
		return true;
	if (!scopes_name(&collector->scopes, type, &collector->qualified, &record.name, err))
		return false;
	if (!record.name && kind != TYPE_ENUM)
		return true;
	if (!fingerprint &&
	    !type_fingerprint(&collector->memo, &collector->scopes, type, &fingerprint, err))
		return false;
	record.key = hash_text(fingerprint, record.name);
	if (key_map_find(&collector->listed, record.key))
		return true;

	struct type_id id = type_id_of(collector->dwarf, type);
	record.id = id.text;
	record.name = record.name ?: "";
	die_number(type, DW_AT_byte_size, &record.size);
	name_record_write(&record, collector->out);
	key_map_fini(&collector->entered);
	return key_map_put(&collector->listed, record.key, 0, err) &&
	       (kind == TYPE_TYPEDEF ? add_anonymous_parts : add_parts)(collector, type, 0, 0, err);
}

static bool add_symbol(struct collector *collector, const char *name, enum name_kind kind,
		       struct error *err)
{
	uint64_t key = hash_text(kind, name);

	if (key_map_find(&collector->listed, key))
		return true;
	name_record_write(&(struct name_record){ (uint8_t)kind, name }, collector->out);
	return key_map_put(&collector->listed, key, 0, err);
}

static bool add_inline_function(struct collector *collector, struct definition *function,
				struct error *err)
{
	struct name_record record = { NAME_INLINE_FUNCTION, function->name,
				      .line = function_line(&function->die) };
	uint64_t key = hash_text(hash_number(record.kind, record.line), record.name);

	if (key_map_find(&collector->listed, key))
		return true;
	name_record_write(&record, collector->out);
	return key_map_put(&collector->listed, key, 0, err);
}

static bool add_definitions(struct collector *collector, const struct definitions *definitions,
			    struct error *err)
{
	const struct definition_array *lists = definitions->lists;

	ARRAY_FOREACH(function, &lists[DEFINITION_FUNCTION])
		if (!add_symbol(collector, function->name, NAME_FUNCTION, err))
			return false;
	ARRAY_FOREACH(function, &lists[DEFINITION_INLINE_FUNCTION])
		if (collector->is_of_kernel && !add_inline_function(collector, function, err))
			return false;
	ARRAY_FOREACH(variable, &lists[DEFINITION_VARIABLE])
		if (!variable->local && !add_symbol(collector, variable->name, NAME_VARIABLE, err))
			return false;
	return true;
}

static bool visit(void *context, const struct walk_step *step, struct error *err)
{
	struct collector *collector = context;

	return type_kind_of_tag(step->tag) != TYPE_NONE
		       ? add_type(collector, step->die, 0, err)
		       : definitions_visit(&collector->definitions, step, err);
}

static bool collect_from_dwarf(struct collector *collector, struct debug_file *file,
			       struct catalog *catalog, struct error *err)
{
	AUTO_ARRAY struct unit_array units = { 0 };

	collector->definitions = (struct definitions){ &collector->scopes, { file } };
	if (!units_collect(collector->dwarf, &file->skeletons, &units, err))
		return false;
	if (file->skeletons.unread)
		name_record_write(&(struct name_record){ NAME_GAP, "" }, collector->out);
	ARRAY_FOREACH(each, &units) {
		key_map_fini(&collector->memo);
		if (!unit_walk(&each->root, WALK_LOCALS, visit, collector, err))
			return false;
	}
	return definitions_finish(&collector->definitions, file, catalog, &units, err) &&
	       add_definitions(collector, &collector->definitions, err);
}

static bool collect_from_packing(struct collector *collector, struct packing *packing,
				 struct error *err)
{
	for (size_t i = 0; i < packing->survey.nodes.count; i++) {
		Dwarf_Die type;

		if (packing->fingerprints[i] && packing->survey.nodes.items[i].is_walked &&
		    (!compact_node_die(&packing->compact, i, &type, err) ||
		     !add_type(collector, &type, packing->fingerprints[i], err)))
			return false;
	}
	return add_definitions(collector, &packing->definitions, err);
}

bool names_collect_from(struct debug_file *file, struct catalog *catalog, struct packing *packing,
			struct buffer *out, struct error *err)
{
	SCOPED(collector_fini)
	struct collector collector = { .out = out,
				       .is_of_kernel = file->identity.kind == KIND_KERNEL ||
						       file->identity.relocatable };

	if (!debug_file_dwarf(file, catalog, &collector.dwarf, err))
		return false;

	const struct debug_file *supplement = debug_file_supplement(file);
	collector.steps_left = STEPS_MIN + (int64_t)debug_file_dwarf_image(file)->size +
			       (supplement ? (int64_t)debug_file_dwarf_image(supplement)->size : 0);
	return (packing ? collect_from_packing(&collector, packing, err)
			: collect_from_dwarf(&collector, file, catalog, err)) &&
	       buffer_check(out, err);
}

bool names_collect(struct debug_file *file, struct catalog *catalog, struct buffer *out,
		   struct error *err)
{
	struct packing *packing;

	if (!packing_of(file, catalog, &packing, err)) {
		if (err->kind != ERR_NO_MEMORY)
			return false;
		packing = NULL; /* a walk takes less */
	}
	return names_collect_from(file, catalog, packing, out, err);
}
