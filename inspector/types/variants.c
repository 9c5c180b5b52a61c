#include "inspector/types/variants.h"

#include "base/buffer.h"
#include "inspector/dwarf/fingerprint.h"

enum {
	/* Up to this many copies of one outline are all compared. */
	FEW_COPIES = 16
};

/* Copies that agree in all that is quick to read. */
struct outline {
	uint32_t copies, last, variant;
};

struct sorting {
	Dwarf_Die *dies;
	uint32_t count;
	struct buffer outlines; /* a position in `groups` for each copy */
	struct buffer groups;   /* of struct outline */
	struct buffer variants;
	struct key_map group_of_outline, variant_of_fingerprint, memo;
};

static void sorting_fini(struct sorting *sorting)
{
	buffer_fini(&sorting->outlines);
	buffer_fini(&sorting->groups);
	buffer_fini(&sorting->variants);
	key_map_fini(&sorting->group_of_outline);
	key_map_fini(&sorting->variant_of_fingerprint);
	key_map_fini(&sorting->memo);
}

static uint64_t outline_of(Dwarf_Die *die)
{
	static const unsigned attributes[] = { DW_AT_byte_size, DW_AT_decl_line, DW_AT_decl_column,
					       DW_AT_encoding };
	uint64_t values[COUNT_OF(attributes)] = { 0 }, hash = 0;

	for (size_t i = 0; i < COUNT_OF(attributes); i++) {
		if (dwarf_hasattr(die, attributes[i]))
			die_number(die, attributes[i], &values[i]);
		hash = hash_number(hash, values[i]);
	}
	return hash;
}

/* The position in `items` of the item for `key`, which is added as zeros if it is new. */
static bool intern(struct key_map *map, uint64_t key, struct buffer *items, size_t item_size,
		   uint32_t *position, struct error *err)
{
	const uint64_t *known = key_map_find(map, key);

	*position = (uint32_t)(known ? *known : items->size / item_size);
	if (known)
		return true;

	void *item = buffer_extend(items, item_size);
	if (!item)
		return fail_no_memory(err);
	memset(item, 0, item_size);
	return key_map_put(map, key, *position, err);
}

static bool group_copies(struct sorting *sorting, struct error *err)
{
	for (uint32_t i = 0; i < sorting->count; i++) {
		uint32_t position;

		if (!intern(&sorting->group_of_outline, outline_of(&sorting->dies[i]),
			    &sorting->groups, sizeof(struct outline), &position, err))
			return false;
		BUFFER_ITEMS(&sorting->groups, struct outline)[position].copies++;
		BUFFER_ITEMS(&sorting->groups, struct outline)[position].last = i;
		buffer_append(&sorting->outlines, &position, sizeof position);
	}
	return buffer_check(&sorting->outlines, err);
}

static bool compare_copies(struct sorting *sorting, bool exhaustive, struct error *err)
{
	for (uint32_t i = 0, groups_met = 0; i < sorting->count; i++) {
		uint32_t position = BUFFER_ITEMS(&sorting->outlines, uint32_t)[i];
		struct outline *group = &BUFFER_ITEMS(&sorting->groups, struct outline)[position];
		Dwarf_Die *die = &sorting->dies[i];
		bool first = position == groups_met;
		uint64_t fingerprint = 0;

		groups_met += first;
		if (exhaustive || first || i == group->last || group->copies <= FEW_COPIES) {
			key_map_fini(&sorting->memo);
			if (!type_fingerprint(&sorting->memo, die, &fingerprint, err) ||
			    !intern(&sorting->variant_of_fingerprint, fingerprint,
				    &sorting->variants, sizeof(struct type_variant),
				    &group->variant, err))
				return false;
		}

		struct type_variant *variant =
			&BUFFER_ITEMS(&sorting->variants, struct type_variant)[group->variant];
		if (!variant->copies++)
			*variant = (struct type_variant){ *die, fingerprint, 1 };
	}
	return true;
}

static int by_copies(const void *left, const void *right)
{
	const struct type_variant *a = left, *b = right;

	if (a->copies != b->copies)
		return a->copies > b->copies ? -1 : 1;

	Dwarf_Off first = dwarf_dieoffset((Dwarf_Die *)&a->die);
	Dwarf_Off second = dwarf_dieoffset((Dwarf_Die *)&b->die);
	return (first > second) - (first < second);
}

bool type_variants_init(struct type_variants *variants, Dwarf_Die *copies, uint32_t count,
			bool exhaustive, struct error *err)
{
	SCOPED(sorting_fini) struct sorting sorting = { copies, count };

	if (!group_copies(&sorting, err) || !compare_copies(&sorting, exhaustive, err))
		return false;
	variants->items = malloc(sorting.variants.size ?: 1);
	if (!variants->items)
		return fail_no_memory(err);
	variants->count = BUFFER_COUNT(&sorting.variants, struct type_variant);
	memcpy(variants->items, buffer_text(&sorting.variants), sorting.variants.size);
	qsort(variants->items, variants->count, sizeof *variants->items, by_copies);
	return true;
}

void type_variants_fini(struct type_variants *variants)
{
	free(variants->items);
}
