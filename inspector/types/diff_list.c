#include "inspector/types/diff_list.h"

#include "base/text.h"
#include "inspector/types/comparison.h"
#include "inspector/types/describe.h"
#include "inspector/types/parameters.h"

/* How well two types of one name fit each other. */
enum {
	FIT_MODULE = 1,
	FIT_SOURCE = 2,
};

static const struct side_keys {
	const char *id, *size, *file, *line, *build_id, *module;
} side_keys[2] = {
	{ "from_id", "from_size", "from_file", "from_line", "from_build_id", "from_module" },
	{ "to_id", "to_size", "to_file", "to_line", "to_build_id", "to_module" },
};

bool diff_list_init(struct diff_list *list, struct query *query, struct error *err)
{
	*list = (struct diff_list){ query, .status = query_parameter(query, "status") };
	if (list->status && !text_lists_word("added removed changed", list->status))
		return fail(err, ERR_BAD_REQUEST,
			    "status: '%.100s' is none of added, removed and changed", list->status);
	return query_type_kind(query, &list->wanted_kind, err) &&
	       query_page(query, &list->page, err);
}

void diff_list_fini(struct diff_list *list)
{
	array_fini(&list->sides[0]);
	array_fini(&list->sides[1]);
}

bool diff_list_start_name(struct diff_list *list, uint64_t step, enum type_kind kind,
			  const char *name)
{
	list->sides[0].count = list->sides[1].count = 0;
	list->position = step << VARIANT_BITS;
	list->kind = kind;
	list->name = name;
	return step >= list->page.first >> VARIANT_BITS &&
	       (list->wanted_kind == TYPE_NONE || list->wanted_kind == kind) &&
	       query_wants_name(list->query, name);
}

static bool has_namesakes(const struct diff_list *list)
{
	return list->sides[0].count > 1 || list->sides[1].count > 1;
}

/* `type` may be NULL. */
static bool describe_side(const struct diff_list *list, struct diff_type *type,
			  const struct side_keys *keys, cJSON *item, struct error *err)
{
	uint64_t size;

	if (!type) {
		cJSON_AddNullToObject(item, keys->id);
		cJSON_AddNullToObject(item, keys->size);
		return true;
	}
	if (!type_size(type->index, type->die, &size, err))
		return false;
	json_add_text(item, keys->id, type_id_of(type->index->dwarf, &type->die).text);
	describe_number(item, keys->size, size);
	/* Not for all, as libdw reads a unit's line table for it. */
	if (list->has_modules || has_namesakes(list))
		describe_source_as(&type->die, item, keys->file, keys->line);
	if (list->has_modules) {
		const struct identity *file = &type->index->file->identity;

		json_add_build_id(item, keys->build_id, &file->build_id);
		json_add_text(item, keys->module, file->name);
	}
	return true;
}

static bool compare(struct diff_list *list, const struct diff_type *from,
		    const struct diff_type *to, struct comparison *comparison, struct error *err)
{
	return comparison_init(comparison, list->query,
			       &(struct found_type){ from->index, from->die },
			       &(struct found_type){ to->index, to->die }, err);
}

/* Either type may be NULL. */
static bool add_pair(struct diff_list *list, struct diff_type *from, struct diff_type *to,
		     struct error *err)
{
	const char *status = !from ? "added" : !to ? "removed" : "changed";
	SCOPED(comparison_fini) struct comparison comparison = { 0 };
	uint64_t position = list->position++, counts[VERDICT_COUNT] = { 0 };

	if (list->status && !text_equal(list->status, status))
		return true;
	if (from && to) {
		/* A fingerprint does not cover the size of pointers. */
		if (from->fingerprint == to->fingerprint &&
		    from->index->file->image.is64 == to->index->file->image.is64)
			return true;
		if (!compare(list, from, to, &comparison, err))
			return false;
	}

	cJSON *item = comparison.identical ? NULL : page_add(&list->page, position);
	if (!item)
		return true;
	json_add_text(item, "kind", type_kind_name(list->kind));
	json_add_text(item, "name", list->name);
	json_add_text(item, "status", status);
	if (!describe_side(list, from, &side_keys[0], item, err) ||
	    !describe_side(list, to, &side_keys[1], item, err))
		return false;
	ARRAY_FOREACH(each, &comparison.differences)
		counts[each->verdict]++;
	for (enum verdict i = 0; i < VERDICT_COUNT; i++)
		json_add_uint(item, verdict_name(i), counts[i]);
	return !from || !to || describe_reason(&comparison, item, err);
}

static bool pair_up(struct diff_list *list, struct diff_type *from, struct diff_type *to,
		    struct error *err)
{
	from->is_paired = to->is_paired = true;
	return add_pair(list, from, to, err);
}

static bool pair_identical(struct diff_list *list, struct error *err)
{
	SCOPED(key_map_fini) struct key_map positions = { 0 };
	struct diff_type *all = list->sides[1].items;

	for (size_t i = list->sides[1].count; i-- > 0;)
		if (!key_map_put(&positions, hash_number(0, all[i].fingerprint), i, err))
			return false;
	ARRAY_FOREACH(from, &list->sides[0]) {
		const uint64_t *at = key_map_find(&positions, hash_number(0, from->fingerprint));

		if (at && !pair_up(list, from, &all[*at], err))
			return false;
	}
	/* Several modules may have the same one. */
	ARRAY_FOREACH(to, &list->sides[1])
		to->is_paired =
			all[*key_map_find(&positions, hash_number(0, to->fingerprint))].is_paired;
	return true;
}

/* The same for types that fit each other in these ways. */
static uint64_t fit_key(const struct diff_list *list, const struct diff_type *type, int fit)
{
	const char *module = list->has_modules ? type->index->file->identity.name : "";

	return hash_text(fit & FIT_SOURCE ? type->source : 0, fit & FIT_MODULE ? module : "");
}

/* Each old type that has no partner gets the first new one that has none, and fits. */
static bool pair_fitting(struct diff_list *list, int fit, struct error *err)
{
	SCOPED(key_map_fini) struct key_map firsts = { 0 };
	struct diff_type *all = list->sides[1].items;

	for (size_t i = list->sides[1].count; i-- > 0;) {
		if (all[i].is_paired)
			continue;

		uint64_t key = fit_key(list, &all[i], fit);
		const uint64_t *first = key_map_find(&firsts, key);
		all[i].next_fit = first ? *first : 0;
		if (!key_map_put(&firsts, key, i + 1, err))
			return false;
	}
	ARRAY_FOREACH(from, &list->sides[0]) {
		uint64_t *first = key_map_find(&firsts, fit_key(list, from, fit));

		if (from->is_paired || !first || !*first)
			continue;

		struct diff_type *to = &all[*first - 1];
		*first = to->next_fit;
		if (!pair_up(list, from, to, err))
			return false;
	}
	return true;
}

/*
 * A typedef has a second fingerprint in the units that only declare the struct that it names.
 * `seen` has the position of a type of that side for each type_digest().
 */
static bool note_typedef(struct diff_list *list, size_t side, struct key_map *seen,
			 struct diff_type *type, bool *repeated, struct error *err)
{
	SCOPED(comparison_fini) struct comparison comparison = { 0 };
	struct diff_type *all = list->sides[side].items;
	uint64_t digest;

	if (!type_digest(list->query, &(struct found_type){ type->index, type->die }, &digest, err))
		return false;

	const uint64_t *other = key_map_find(seen, digest);
	if (!other)
		return key_map_put(seen, digest, (uint64_t)(type - all), err);
	if (!compare(list, &all[*other], type, &comparison, err))
		return false;
	*repeated = comparison.identical;
	return true;
}

static bool add_unpaired(struct diff_list *list, size_t side, struct error *err)
{
	SCOPED(key_map_fini) struct key_map seen = { 0 };
	struct diff_type_array *types = &list->sides[side];
	bool may_repeat = false, ignored;

	ARRAY_FOREACH(each, types)
		may_repeat |= list->kind == TYPE_TYPEDEF && types->count > 1 && !each->is_paired;
	ARRAY_FOREACH(each, types)
		if (may_repeat && each->is_paired &&
		    !note_typedef(list, side, &seen, each, &ignored, err))
			return false;
	ARRAY_FOREACH(each, types) {
		bool repeated = false;

		if (each->is_paired)
			continue;
		if ((may_repeat && !note_typedef(list, side, &seen, each, &repeated, err)) ||
		    (!repeated && !add_pair(list, side ? NULL : each, side ? each : NULL, err)))
			return false;
	}
	return true;
}

/* The best fits go first, so that a worse one cannot take their partners. */
bool diff_list_add_name(struct diff_list *list, struct error *err)
{
	if (!has_namesakes(list) && list->sides[0].count && list->sides[1].count)
		return pair_up(list, list->sides[0].items, list->sides[1].items, err);
	if (!pair_identical(list, err))
		return false;
	for (size_t i = 0; i < 2 && has_namesakes(list); i++)
		ARRAY_FOREACH(each, &list->sides[i])
			if (!each->is_paired)
				each->source = hash_text(0, type_source_name(&each->die));
	for (int fit = FIT_SOURCE + FIT_MODULE; fit > 0; fit--)
		if (!pair_fitting(list, fit, err))
			return false;
	return add_unpaired(list, 0, err) && add_unpaired(list, 1, err);
}

void diff_list_count_modules(struct diff_list *list, uint64_t from, uint64_t to)
{
	cJSON *modules = cJSON_AddObjectToObject(list->query->answer, "modules");

	json_add_uint(modules, "from", from);
	json_add_uint(modules, "to", to);
}
