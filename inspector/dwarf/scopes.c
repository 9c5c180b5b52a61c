#include "inspector/dwarf/scopes.h"

#include "inspector/dwarf/units.h"

void scopes_fini(struct scopes *scopes)
{
	key_map_fini(&scopes->units);
	key_map_fini(&scopes->parents);
	array_fini(&scopes->dies);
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

static bool append_qualifier(struct scopes *scopes, Dwarf_Die die, unsigned depth,
			     struct buffer *out, struct error *err)
{
	Dwarf_Attribute link;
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
	if (!append_qualifier(scopes, parent, depth, out, err))
		return false;

	const char *name = die_name(&parent);
	if (name || die_tag(&parent) == DW_TAG_namespace)
		buffer_printf(out, "%s::", name ?: "(anonymous namespace)");
	return true;
}

bool scopes_name(struct scopes *scopes, Dwarf_Die *die, struct buffer *storage, const char **name,
		 struct error *err)
{
	if (storage->size)
		buffer_truncate(storage, 0);
	*name = die_name(die);
	if (!*name)
		return true;
	if (!append_qualifier(scopes, *die, 0, storage, err))
		return false;
	if (storage->size) {
		buffer_append_text(storage, *name);
		*name = buffer_text(storage);
	}
	return buffer_check(storage, err);
}
