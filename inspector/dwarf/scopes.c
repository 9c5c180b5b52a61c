#include "inspector/dwarf/scopes.h"

#include "inspector/dwarf/template_names.h"
#include "inspector/dwarf/units.h"

struct scoped_namer {
	struct type_namer namer;
	struct scopes *scopes;
};

void scopes_fini(struct scopes *scopes)
{
	key_map_fini(&scopes->units);
	key_map_fini(&scopes->parents);
	array_fini(&scopes->dies);
	key_map_fini(&scopes->simplifying);
	key_map_fini(&scopes->rebuilt);
	key_map_fini(&scopes->costly_hashes);
	ARRAY_FOREACH(each, &scopes->names)
		free(*each);
	array_fini(&scopes->names);
}

static bool note_parent(void *context, const struct walk_step *step, struct error *err)
{
	struct scopes *scopes = context;
	size_t count = scopes->dies.count;

	if (!step->parent ||
	    (step->tag == DW_TAG_member && !dwarf_hasattr(step->die, DW_AT_declaration)))
		return true;
	if (!count || scopes->dies.items[count - 1].addr != step->parent->addr) {
		array_push(&scopes->dies, *step->parent);
		count++;
	}
	return array_check(&scopes->dies, err) &&
	       key_map_put(&scopes->parents, die_key(step->die), count - 1, err);
}

static bool learn_unit(struct scopes *scopes, Dwarf_Die *die, bool *has_scopes, struct error *err)
{
	*has_scopes = false;
	if (die->cu == scopes->plain)
		return true;

	const uint64_t *known = key_map_find(&scopes->units, (uintptr_t)die->cu);
	Dwarf_Die root = unit_root_of(die);

	*has_scopes = known ? *known : !die_is_void(&root) && unit_has_scopes(&root);
	if (!*has_scopes)
		scopes->plain = die->cu;
	return known ||
	       ((!*has_scopes || unit_walk(&root, WALK_GLOBALS, note_parent, scopes, err)) &&
		key_map_put(&scopes->units, (uintptr_t)die->cu, *has_scopes, err));
}

/* The stub of a class that is in a type unit may have no name of its own. */
static void to_type_unit(Dwarf_Die *die)
{
	Dwarf_Attribute link;
	Dwarf_Die type;

	if (die_follow(dwarf_attr(die, DW_AT_signature, &link), &type))
		*die = type;
}

static bool may_be_simplified(struct scopes *scopes, Dwarf_Die *die, const char *name, bool *may,
			      struct error *err)
{
	int tag = die->cu == scopes->literal ? 0 : die_tag(die);

	*may = tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
	       tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
	if (!*may)
		return true;

	const uint64_t *known = key_map_find(&scopes->simplifying, (uintptr_t)die->cu);
	Dwarf_Die root = unit_root_of(die);
	bool simplifies = known ? *known : unit_may_simplify_names(&root);

	if (!simplifies)
		scopes->literal = die->cu;
	*may = simplifies && !strchr(name, '<');
	return known || key_map_put(&scopes->simplifying, (uintptr_t)die->cu, simplifies, err);
}

static bool append_type_name(struct type_namer *namer, Dwarf_Die *type, unsigned depth,
			     struct buffer *out, struct error *err);

static bool rebuild_name(struct scopes *scopes, Dwarf_Die *die, const char *name, unsigned depth,
			 uint64_t *number, struct error *err)
{
	struct scoped_namer scoped = { { append_type_name }, scopes };
	AUTO_BUFFER struct buffer whole = { 0 };

	*number = 0;
	buffer_append_text(&whole, name);
	if (!template_arguments_append(*die, &scoped.namer, depth, &whole, err))
		return false;
	if (whole.size > strlen(name)) {
		array_push(&scopes->names, NULL);
		*number = scopes->names.count;
		if (scopes->names.failed ||
		    !(scopes->names.items[*number - 1] = strdup(buffer_text(&whole))))
			return fail_no_memory(err);
	}
	return key_map_put(&scopes->rebuilt, die_key(die), *number, err);
}

static bool find_short_name(struct scopes *scopes, Dwarf_Die *die, unsigned depth,
			    const char **name, struct error *err)
{
	bool may_be_short = false;

	*name = die_name(die);
	if (*name && !may_be_simplified(scopes, die, *name, &may_be_short, err))
		return false;
	if (!may_be_short)
		return true;

	const uint64_t *known = key_map_find(&scopes->rebuilt, die_key(die));
	uint64_t number = known ? *known : 0;
	if (!known && !rebuild_name(scopes, die, *name, depth, &number, err))
		return false;
	if (number)
		*name = scopes->names.items[number - 1];
	return true;
}

bool scopes_short_name(struct scopes *scopes, Dwarf_Die *die, const char **name, struct error *err)
{
	if (!die_is_compact(die))
		return find_short_name(scopes, die, 0, name, err);
	*name = entry_text(compact_entry_of(die), SLOT_SHORT_NAME) ?: die_name(die);
	return true;
}

static bool append_qualifier(struct scopes *scopes, Dwarf_Die die, unsigned depth,
			     struct buffer *out, struct error *err)
{
	Dwarf_Attribute link;
	const char *name;
	bool has_scopes;

	/* A definition outside its class, or a function's instance, is in its origin's scope. */
	do {
		if (depth++ > DIE_DEPTH_MAX)
			return fail_too_deep(&die, err);
		if (!learn_unit(scopes, &die, &has_scopes, err))
			return false;
	} while (has_scopes && die_follow(die_origin(&die, &link), &die));

	const uint64_t *position =
		has_scopes ? key_map_find(&scopes->parents, die_key(&die)) : NULL;
	if (!position)
		return true;

	Dwarf_Die parent = scopes->dies.items[*position];
	to_type_unit(&parent);
	if (!append_qualifier(scopes, parent, depth, out, err) ||
	    !find_short_name(scopes, &parent, depth, &name, err))
		return false;
	if (name || die_tag(&parent) == DW_TAG_namespace)
		buffer_printf(out, "%s::", name ?: "(anonymous namespace)");
	return true;
}

static bool append_type_name(struct type_namer *namer, Dwarf_Die *type, unsigned depth,
			     struct buffer *out, struct error *err)
{
	struct scopes *scopes = ((struct scoped_namer *)namer)->scopes;
	Dwarf_Die die = *type;
	const char *name;

	to_type_unit(&die);
	if (!append_qualifier(scopes, die, depth, out, err) ||
	    !find_short_name(scopes, &die, depth, &name, err))
		return false;
	buffer_append_text(out, name ?: "{...}");
	return true;
}

bool scopes_name(struct scopes *scopes, Dwarf_Die *die, struct buffer *storage, const char **name,
		 struct error *err)
{
	if (storage->size)
		buffer_truncate(storage, 0);
	if (!scopes_short_name(scopes, die, name, err))
		return false;
	if (*name && die_is_compact(die))
		*name = entry_text(compact_entry_of(die), SLOT_QUALIFIED_NAME) ?: *name;
	if (!*name || die_is_compact(die))
		return true;
	if (!append_qualifier(scopes, *die, 0, storage, err))
		return false;
	if (storage->size) {
		buffer_append_text(storage, *name);
		*name = buffer_text(storage);
	}
	return buffer_check(storage, err);
}
