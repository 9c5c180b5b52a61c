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

static int fit_of(const struct diff_list *list, const struct diff_type *from,
		  const struct diff_type *to)
{
	bool same_module = !list->has_modules || text_equal(from->index->file->identity.name,
							    to->index->file->identity.name);

	return FIT_SOURCE * text_equal(from->source, to->source) + FIT_MODULE * same_module;
}

static bool pair_fitting(struct diff_list *list, int least_fit, struct error *err)
{
	ARRAY_FOREACH(from, &list->sides[0])
		ARRAY_FOREACH(to, &list->sides[1])
			if (!from->is_paired && !to->is_paired &&
			    fit_of(list, from, to) >= least_fit && !pair_up(list, from, to, err))
				return false;
	return true;
}

/* A typedef has a second fingerprint in the units that only declare the struct that it names. */
static bool is_repeated(struct diff_list *list, size_t side, struct diff_type *type, bool *repeated,
			struct error *err)
{
	*repeated = false;
	ARRAY_FOREACH(other, &list->sides[side]) {
		SCOPED(comparison_fini) struct comparison comparison = { 0 };

		if (list->kind != TYPE_TYPEDEF || *repeated || (other >= type && !other->is_paired))
			continue;
		if (!compare(list, other, type, &comparison, err))
			return false;
		*repeated = comparison.identical;
	}
	return true;
}

static bool add_unpaired(struct diff_list *list, size_t side, struct error *err)
{
	ARRAY_FOREACH(each, &list->sides[side]) {
		bool repeated;

		if (each->is_paired)
			continue;
		if (!is_repeated(list, side, each, &repeated, err) ||
		    (!repeated && !add_pair(list, side ? NULL : each, side ? each : NULL, err)))
			return false;
	}
	return true;
}

/* The best fits go first, so that a worse one cannot take their partners. */
bool diff_list_add_name(struct diff_list *list, struct error *err)
{
	ARRAY_FOREACH(from, &list->sides[0])
		ARRAY_FOREACH(to, &list->sides[1])
			if (from->fingerprint == to->fingerprint && !pair_up(list, from, to, err))
				return false;
	for (size_t i = 0; i < 2; i++)
		ARRAY_FOREACH(each, &list->sides[i])
			each->source = has_namesakes(list) && !each->is_paired
					       ? type_source_name(&each->die)
					       : "";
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
