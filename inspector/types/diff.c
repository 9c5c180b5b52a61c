/* The answer about how a type differs between two files. Without a type, diff_all.c answers. */
#include "inspector/types/comparison.h"
#include "inspector/types/describe.h"
#include "inspector/types/diff_all.h"
#include "inspector/types/diff_modules.h"
#include "inspector/types/parameters.h"
#include "inspector/types/queries.h"

static bool describe_side(struct found_type *found, const struct flat_type *flat, cJSON *side,
			  struct error *err)
{
	const struct identity *file = &found->index->file->identity;

	json_add_build_id(side, "build_id", &file->build_id);
	json_add_text(side, "arch", file->arch.text);
	if (!describe_name(found->index, &found->die, side, err))
		return false;
	describe_number(side, "size", flat->size);
	if (flat->target.size)
		json_add_text(side, "type", buffer_text(&flat->target));
	return describe_alternatives(found, side, err);
}

static void follow_choice(const struct found_type *chosen, struct found_type *other)
{
	if (!chosen->variant || !other->variant)
		return;
	other->variant = type_counterpart(chosen->variant, other->variants);
	other->die = other->variant->die;
}

static bool diff_one(struct query *query, struct type_index *indexes[2],
		     const struct diff_plan *plan, struct error *err)
{
	static const char *const sides[] = { "from", "to" }, *const ids[] = { "from_id", "to_id" };
	SCOPED(comparison_fini) struct comparison comparison = { 0 };
	struct type_request requests[2] = { 0 };
	struct found_type found[2];
	cJSON *answer = query->answer;

	for (size_t i = 0; i < 2; i++) {
		type_request_parse(query_parameter(query, "type"), &requests[i]);
		requests[i].id = query_parameter(query, ids[i]);
		if ((!requests[i].id &&
		     !diff_modules_find(query, plan, i, &requests[i], &indexes[i], err)) ||
		    !type_lookup(query, indexes[i], &requests[i], &found[i], err))
			return fail_within(err, "%s", sides[i]);
	}
	if (!requests[1].id)
		follow_choice(&found[0], &found[1]);
	else if (!requests[0].id)
		follow_choice(&found[1], &found[0]);
	if (!comparison_init(&comparison, query, &found[0], &found[1], err) ||
	    !describe_side(&found[0], &comparison.from, cJSON_AddObjectToObject(answer, "from"),
			   err) ||
	    !describe_side(&found[1], &comparison.to, cJSON_AddObjectToObject(answer, "to"), err))
		return fail_without_answer(query);
	cJSON_AddBoolToObject(answer, "identical", comparison.identical);
	describe_differences(&comparison.differences, answer);
	return describe_reason(&comparison, answer, err) || fail_without_answer(query);
}

static bool answer_diff(struct query *query, struct error *err)
{
	static const char *const for_one[] = { "from_id", "to_id" };
	static const char *const for_all[] = { "q", "kind", "status", "limit", "cursor" };
	SCOPED(diff_plan_fini) struct diff_plan plan = { 0 };
	bool one = query_parameter(query, "type"), has_modules = false;
	struct type_index *indexes[2];

	for (size_t i = 0; i < (one ? COUNT_OF(for_all) : COUNT_OF(for_one)); i++)
		if (query_parameter(query, (one ? for_all : for_one)[i]))
			return fail(err, ERR_BAD_REQUEST, "%s: it has no meaning %s `type`",
				    (one ? for_all : for_one)[i], one ? "with" : "without");
	if (!query_flag(query, "modules", &has_modules, err) ||
	    !query_type_index(query, "from", &indexes[0], err) ||
	    !query_type_index(query, "to", &indexes[1], err) ||
	    (has_modules && !diff_modules_read_plan(query, indexes, &plan, err)))
		return false;
	if (one)
		return diff_one(query, indexes, &plan, err);
	return has_modules ? diff_modules_list(query, indexes, &plan, err)
			   : diff_all_types(query, indexes, err);
}

bool query_diff(struct query *query, struct error *err)
{
	return query_with_type_indexes(query, answer_diff, err);
}
