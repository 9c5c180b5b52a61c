#include "inspector/dwarf/fingerprint.h"

#include "inspector/dwarf/enumerators.h"
#include "inspector/dwarf/member.h"
#include "inspector/dwarf/peel.h"
#include "inspector/dwarf/type_kind.h"

/*
 * A memo lasts for one unit or one type, to save memory. The hash of a type that takes more steps
 * than this is kept for good, or each of the types that hold it would take them again.
 */
enum {
	COSTLY_STEPS = 256
};

struct hasher {
	struct key_map *memo;
	struct scopes *scopes;
	unsigned depth;
	struct error *err;
	uint64_t steps;
};

static bool hash_type(struct hasher *hasher, Dwarf_Die *type, bool held, uint64_t *hash);

static bool fold_type_of(struct hasher *hasher, Dwarf_Die *die, bool held, uint64_t *hash)
{
	Dwarf_Die type;
	uint64_t inner = 0;

	if (!die_type(die, &type, hasher->err) ||
	    (!die_is_void(&type) && !hash_type(hasher, &type, held, &inner)))
		return false;
	*hash = hash_number(*hash, inner);
	return true;
}

static bool fold_children(struct hasher *hasher, Dwarf_Die *parent, uintptr_t *furthest,
			  uint64_t *hash)
{
	struct children each = children_in_walk(parent, furthest);
	struct member_place place;
	struct enumerator enumerator;
	bool done = true;
	uint64_t count;

	if (++hasher->depth > DIE_DEPTH_MAX)
		return fail_too_deep(parent, hasher->err);
	while (done && children_next(&each)) {
		Dwarf_Die *child = &each.die;

		hasher->steps++;
		if (member_takes_room(child, each.tag)) {
			done = member_place(child, &place, hasher->err) &&
			       fold_type_of(hasher, child, true, hash);
			*hash = hash_number(hash_number(*hash, place.bit_offset), place.bit_size);
			*hash = hash_text(*hash, die_name(child));
		} else if (each.tag == DW_TAG_enumerator) {
			enumerator_read(child, false, &enumerator);
			*hash = hash_number(hash_text(*hash, enumerator.name), enumerator.bits);
		} else if (each.tag == DW_TAG_subrange_type) {
			*hash = hash_number(*hash,
					    subrange_count(child, &count) ? count : UINT64_MAX);
		} else if (each.tag == DW_TAG_formal_parameter) {
			done = fold_type_of(hasher, child, false, hash);
		} else if (each.tag == DW_TAG_unspecified_parameters) {
			*hash = hash_text(*hash, "...");
		} else if (each.tag == DW_TAG_variant_part || each.tag == DW_TAG_variant) {
			done = fold_children(hasher, child, furthest, hash);
		}
	}
	hasher->depth--;
	return done && children_check(&each, hasher->err);
}

/* C++ compilers define such a class in some units only, even where it is held by value. */
static bool may_be_defined_elsewhere(Dwarf_Die *type)
{
	return type_is_declaration(type) || die_has(type, DW_AT_calling_convention) ||
	       die_has(type, DW_AT_containing_type);
}

static bool hash_afresh(struct hasher *hasher, Dwarf_Die *type, bool held, bool outermost,
			uint64_t *hash)
{
	int tag = die_tag(type);
	enum type_kind kind = type_kind_of_tag(tag);
	const char *name = NULL;
	uint64_t size = 0;

	if (kind != TYPE_NONE && !scopes_short_name(hasher->scopes, type, &name, hasher->err))
		return false;
	*hash = hash_text(kind == TYPE_CLASS ? DW_TAG_structure_type : (unsigned)tag, name);
	if (name && !outermost && (!held || may_be_defined_elsewhere(type)))
		return true;
	if (kind != TYPE_NONE && die_number(type, DW_AT_byte_size, &size))
		*hash = hash_number(*hash, size);
	held &= !tag_is_pointer(tag) && tag != DW_TAG_subroutine_type;
	if (kind != TYPE_ENUM && !type_kind_has_members(kind) &&
	    !fold_type_of(hasher, type, held, hash))
		return false;
	/* An anonymous class can reach itself through a pointer, as its `this`. */
	return (!held && type_kind_has_members(kind)) ||
	       fold_children(hasher, type, &(uintptr_t){ 0 }, hash);
}

static bool hash_type(struct hasher *hasher, Dwarf_Die *type, bool held, uint64_t *hash)
{
	uint64_t key = die_key(type) << 1 | held;
	bool is_shared = !die_is_compact(type) || compact_entry_of(type)->is_root;
	struct key_map *costly = &hasher->scopes->costly_hashes;
	const uint64_t *known =
		is_shared ? key_map_find(hasher->memo, key) ?: key_map_find(costly, key) : NULL;
	uint64_t before = ++hasher->steps;

	if (known) {
		*hash = *known;
		return true;
	}
	if (++hasher->depth > DIE_DEPTH_MAX)
		return fail_too_deep(type, hasher->err);
	if (!hash_afresh(hasher, type, held, false, hash))
		return false;
	hasher->depth--;
	if (!is_shared || hasher->steps - before <= COSTLY_STEPS)
		return !is_shared || key_map_put(hasher->memo, key, *hash, hasher->err);
	hasher->steps = before;
	return key_map_put(costly, key, *hash, hasher->err);
}

bool type_fingerprint(struct key_map *memo, struct scopes *scopes, Dwarf_Die *type,
		      uint64_t *fingerprint, struct error *err)
{
	return hash_afresh(&(struct hasher){ memo, scopes, 0, err }, type, true, true, fingerprint);
}
