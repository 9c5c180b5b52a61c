#include "inspector/types/diff_all.h"

#include "base/text.h"
#include "inspector/types/comparison.h"
#include "inspector/types/describe.h"
#include "inspector/types/parameters.h"

/* The walk through both files' names. */
struct name_walk {
	struct query *query;
	struct type_index **indexes;
	struct page page;
	const char *status;           /* the only one wanted, or NULL */
	const struct type_name *name; /* the one in hand */
	uint64_t position;
};

/* Either variant may be NULL. */
static bool diff_pair(struct name_walk *walk, struct type_variant *from, struct type_variant *to,
		      struct error *err)
{
	static const char *const keys[][2] = { { "from_id", "from_size" }, { "to_id", "to_size" } };
	const char *status = !from ? "added" : !to ? "removed" : "changed";
	SCOPED(comparison_fini) struct comparison comparison = { 0 };
	struct type_variant *variants[] = { from, to };
	struct type_index **indexes = walk->indexes;
	uint64_t position = walk->position++, counts[VERDICT_COUNT] = { 0 };

	if (walk->status && !text_equal(walk->status, status))
		return true;
	if (from && to) {
		/* A fingerprint does not cover the size of pointers. */
		if (from->fingerprint == to->fingerprint &&
		    indexes[0]->file->image.is64 == indexes[1]->file->image.is64)
			return true;
		if (!comparison_init(&comparison, walk->query,
				     &(struct found_type){ indexes[0], from->die },
				     &(struct found_type){ indexes[1], to->die }, err))
			return false;
	}

	cJSON *item = comparison.identical ? NULL : page_add(&walk->page, position);
	if (!item)
		return true;
	json_add_text(item, "kind", type_kind_name(walk->name->kind));
	json_add_text(item, "name", walk->name->text);
	json_add_text(item, "status", status);
	for (size_t i = 0; i < 2; i++) {
		uint64_t size = SIZE_UNKNOWN;
		struct type_id id = { "" };

		if (variants[i] && !type_size(indexes[i], variants[i]->die, &size, err))
			return false;
		if (variants[i])
			id = type_id_of(indexes[i]->dwarf, &variants[i]->die);
		json_add_text(item, keys[i][0], id.text);
		describe_number(item, keys[i][1], size);
	}
	ARRAY_FOREACH(each, &comparison.differences)
		counts[each->verdict]++;
	for (enum verdict i = 0; i < VERDICT_COUNT; i++)
		json_add_uint(item, verdict_name(i), counts[i]);
	return true;
}

/* Pairs the types that are unchanged first, so that a changed one cannot take their partners. */
static bool diff_variants(struct name_walk *walk, struct type_variants from,
			  struct type_variants to, struct error *err)
{
	AUTO_FREE bool *taken = calloc(to.count + from.count + 1, sizeof *taken);

	if (!taken)
		return fail_no_memory(err);

	bool *paired = taken + to.count;
	for (size_t i = 0; i < from.count; i++)
		for (size_t j = 0; j < to.count; j++)
			if (from.items[i].fingerprint == to.items[j].fingerprint) {
				paired[i] = taken[j] = true;
				if (!diff_pair(walk, &from.items[i], &to.items[j], err))
					return false;
			}
	for (size_t i = 0; i < from.count; i++) {
		struct type_variant *other =
			paired[i] ? NULL : type_counterpart(&from.items[i], to, taken);

		if (other)
			taken[other - to.items] = true;
		if (!paired[i] && !diff_pair(walk, &from.items[i], other, err))
			return false;
	}
	for (size_t j = 0; j < to.count; j++)
		if (!taken[j] && !diff_pair(walk, NULL, &to.items[j], err))
			return false;
	return true;
}

static bool diff_name(struct name_walk *walk, struct type_name *names[2], struct error *err)
{
	struct type_variants variants[2] = { 0 };

	for (size_t i = 0; i < 2; i++)
		if (names[i] &&
		    !type_index_variants(walk->indexes[i], names[i], false, &variants[i], err))
			return false;
	return diff_variants(walk, variants[0], variants[1], err);
}

bool diff_all_types(struct query *query, struct type_index *indexes[2], struct error *err)
{
	struct name_walk walk = { query, indexes, .status = query_parameter(query, "status") };
	enum type_kind kind = TYPE_NONE;
	size_t next[2] = { 0 };

	if (walk.status && !text_lists_word("added removed changed", walk.status))
		return fail(err, ERR_BAD_REQUEST,
			    "status: '%.100s' is none of added, removed and changed", walk.status);
	if (!query_type_kind(query, &kind, err) || !type_index_check_whole(indexes[0], err) ||
	    !type_index_check_whole(indexes[1], err) || !query_page(query, &walk.page, err))
		return false;
	for (uint64_t step = 0; !walk.page.full; step++) {
		struct type_name *names[2] = { 0 };

		for (size_t i = 0; i < 2; i++)
			if (next[i] < indexes[i]->names.count &&
			    !type_index_name(indexes[i], next[i], &names[i], err))
				return fail_without_answer(query);

		int order = names[0] && names[1] ? type_name_compare(names[0], names[1]) : 0;
		if (order)
			names[order < 0] = NULL;
		walk.name = names[0] ?: names[1];
		if (!walk.name)
			break;
		next[0] += names[0] != NULL;
		next[1] += names[1] != NULL;
		walk.position = step << VARIANT_BITS;
		if (step >= walk.page.first >> VARIANT_BITS &&
		    (kind == TYPE_NONE || kind == walk.name->kind) &&
		    query_wants_name(query, walk.name->text) && !diff_name(&walk, names, err))
			return fail_without_answer(query);
	}
	return true;
}
