#include "inspector/types/variants.h"

enum {
	/* Up to this many copies of one outline are all compared. */
	FEW_COPIES = 16
};

/* Copies that agree in all that is quick to read. */
struct outline {
	uint32_t copies, last, variant;
};

struct member {
	void *address;
	uint32_t group;
};

struct sorting {
	struct copy_chain copies;
	ARRAY(struct member) members; /* one for each copy */
	ARRAY(struct outline) groups;
	ARRAY(struct type_variant) variants;
	struct key_map group_of_outline, variant_of_fingerprint;
};

static void sorting_fini(struct sorting *sorting)
{
	array_fini(&sorting->members);
	array_fini(&sorting->groups);
	array_fini(&sorting->variants);
	key_map_fini(&sorting->group_of_outline);
	key_map_fini(&sorting->variant_of_fingerprint);
}

static int add_term(Dwarf_Attribute *attribute, void *outline)
{
	Dwarf_Word value;

	if (dwarf_formudata(attribute, &value) == 0)
		*(uint32_t *)outline += outline_term(attribute->code, value);
	return DWARF_CB_OK;
}

uint32_t outline_of(Dwarf_Die *die)
{
	uint32_t outline = 0;

	dwarf_getattrs(die, add_term, &outline, 0);
	return outline;
}

/* The position of the item for `key`. A new key gets `count`, and the caller adds its item. */
static bool intern(struct key_map *map, uint64_t key, size_t count, uint32_t *position,
		   struct error *err)
{
	const uint64_t *known = key_map_find(map, key);

	*position = (uint32_t)(known ? *known : count);
	return known || key_map_put(map, key, count, err);
}

static bool group_copies(struct sorting *sorting, struct error *err)
{
	const struct type_copy *all = sorting->copies.all;

	for (uint32_t i = 0, at = sorting->copies.first; i < sorting->copies.count;
	     i++, at = all[at].next) {
		struct member member = { all[at].address };

		if (!intern(&sorting->group_of_outline, all[at].outline + UINT64_C(1),
			    sorting->groups.count, &member.group, err))
			return false;
		if (member.group >= sorting->groups.count)
			array_push(&sorting->groups, (struct outline){ 0 });
		if (!array_check(&sorting->groups, err))
			return false;
		sorting->groups.items[member.group].copies++;
		sorting->groups.items[member.group].last = i;
		array_push(&sorting->members, member);
	}
	return array_check(&sorting->members, err);
}

/* Sets *position to that of the copy's variant, which may be new. */
static bool classify(struct sorting *sorting, void *address, uint32_t *position, struct error *err)
{
	struct fingerprinter fingerprinter = sorting->copies.fingerprinter;
	struct type_variant found = { 0 };

	if (!dwarf_die_addr_die(sorting->copies.dwarf, address, &found.die))
		return fail(err, ERR_BAD_INPUT, "DWARF: %s", dwarf_errmsg(-1));
	if (!fingerprinter.run(fingerprinter.context, &found.die, &found.fingerprint, err) ||
	    !intern(&sorting->variant_of_fingerprint, found.fingerprint, sorting->variants.count,
		    position, err))
		return false;
	if (*position == sorting->variants.count)
		array_push(&sorting->variants, found);
	return array_check(&sorting->variants, err);
}

static bool compare_copies(struct sorting *sorting, bool exhaustive, struct error *err)
{
	for (uint32_t i = 0, groups_met = 0; i < sorting->copies.count; i++) {
		const struct member *member = &sorting->members.items[i];
		struct outline *group = &sorting->groups.items[member->group];
		bool first = member->group == groups_met;

		groups_met += first;
		if ((exhaustive || first || i == group->last || group->copies <= FEW_COPIES) &&
		    !classify(sorting, member->address, &group->variant, err))
			return false;
		sorting->variants.items[group->variant].copies++;
	}
	return true;
}

static int by_copies(const void *left, const void *right)
{
	const struct type_variant *a = left, *b = right;

	uint64_t first = die_offset(&a->die), second = die_offset(&b->die);
	return COMPARE(b->copies, a->copies) ?: COMPARE(first, second);
}

bool type_variants_init(struct type_variants *variants, struct copy_chain copies, bool exhaustive,
			struct error *err)
{
	SCOPED(sorting_fini) struct sorting sorting = { copies };

	if (!group_copies(&sorting, err) || !compare_copies(&sorting, exhaustive, err))
		return false;
	array_sort(&sorting.variants, by_copies);
	variants->count = sorting.variants.count;
	variants->items = TAKE(sorting.variants.items);
	return true;
}

void type_variants_fini(struct type_variants *variants)
{
	free(variants->items);
}
