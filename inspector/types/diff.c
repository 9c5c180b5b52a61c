/* The answers about how one type differs between two files, and about which types do. */
#include "base/text.h"
#include "inspector/types/comparison.h"
#include "inspector/types/describe.h"
#include "inspector/types/queries.h"

static const char *const verdict_names[VERDICT_COUNT] = { "added", "removed", "changed", "moved" };

static const char *source_name(Dwarf_Die *die)
{
	uint64_t line;

	return text_base_name(die_source(die, &line) ?: "");
}

/*
 * Which of `others` is the same type in another build: one of the same structure, or else one from
 * a file of the same name. `taken`, if not NULL, marks those to pass over.
 */
static struct type_variant *counterpart_of(const struct type_variant *variant,
					   struct type_variants others, const bool *taken)
{
	struct type_variant *best = NULL;
	Dwarf_Die die = variant->die;
	int best_score = -1;

	for (size_t i = 0; i < others.count; i++) {
		struct type_variant *other = &others.items[i];

		if (taken && taken[i])
			continue;

		int score = others.count == 1
				    ? 0
				    : 2 * text_equal(source_name(&die), source_name(&other->die)) +
					      (other->fingerprint == variant->fingerprint);
		if (score > best_score) {
			best = other;
			best_score = score;
		}
	}
	return best;
}

static bool describe_side(struct found_type *found, const struct flat_type *flat, cJSON *side,
			  struct error *err)
{
	const struct identity *file = &found->index->subject->identity;

	json_add_build_id(side, "build_id", &file->build_id);
	json_add_text(side, "arch", file->arch.text);
	if (!describe_name(found->index, &found->die, side, err))
		return false;
	describe_number(side, "size", flat->size);
	if (flat->target.size)
		json_add_text(side, "type", buffer_text(&flat->target));
	return describe_alternatives(found, side, err);
}

static void describe_part(const struct type_part *part, cJSON *entry, const char *key)
{
	cJSON *object = part ? cJSON_AddObjectToObject(entry, key) : NULL;

	if (!part) {
		cJSON_AddNullToObject(entry, key);
	} else if (part->type) {
		json_add_text(object, "type", part->type);
		describe_place(&part->field, part->base, object);
	} else {
		describe_value(&part->enumerator, object);
	}
}

static void describe_differences(const struct buffer *differences, cJSON *answer)
{
	static const char *const aspects[ASPECT_COUNT] = { "type", "size", "bit_size", "offset",
							   "value" };
	cJSON *lists[VERDICT_COUNT];

	for (size_t i = 0; i < VERDICT_COUNT; i++)
		lists[i] = cJSON_AddArrayToObject(answer, verdict_names[i]);
	for (size_t i = 0; i < BUFFER_COUNT(differences, struct difference); i++) {
		const struct difference *each = &BUFFER_ITEMS(differences, struct difference)[i];
		cJSON *entry = json_append_object(lists[each->verdict]);

		cJSON_AddStringToObject(entry, "name", (each->to ?: each->from)->name);
		describe_part(each->from, entry, "from");
		describe_part(each->to, entry, "to");

		cJSON *list = cJSON_AddArrayToObject(entry, "differences");
		for (unsigned aspect = 0; list && aspect < ASPECT_COUNT; aspect++)
			if (each->aspects & 1U << aspect)
				cJSON_AddItemToArray(list, cJSON_CreateString(aspects[aspect]));
	}
}

static void follow_choice(const struct found_type *chosen, struct found_type *other)
{
	if (!chosen->variant || !other->variant)
		return;
	other->variant = counterpart_of(chosen->variant, other->variants, NULL);
	other->die = other->variant->die;
}

static bool diff_one(struct query *query, struct type_index *indexes[2], struct error *err)
{
	static const char *const sides[] = { "from", "to" }, *const ids[] = { "from_id", "to_id" };
	SCOPED(comparison_fini) struct comparison comparison = { 0 };
	struct type_request requests[2] = { 0 };
	struct found_type found[2];
	cJSON *answer = query->answer;

	for (size_t i = 0; i < 2; i++) {
		type_request_parse(query_parameter(query, "type"), &requests[i]);
		requests[i].id = query_parameter(query, ids[i]);
		if (!type_lookup(query, indexes[i], &requests[i], &found[i], err))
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
	return true;
}

/* The walk through both files' names. */
struct survey {
	struct query *query;
	struct type_index **indexes;
	struct page page;
	const char *status;           /* the only one wanted, or NULL */
	const struct type_name *name; /* the one in hand */
	uint64_t position;
};

/* Either variant may be NULL. */
static bool survey_pair(struct survey *survey, struct type_variant *from, struct type_variant *to,
			struct error *err)
{
	static const char *const keys[][2] = { { "from_id", "from_size" }, { "to_id", "to_size" } };
	const char *status = !from ? "added" : !to ? "removed" : "changed";
	SCOPED(comparison_fini) struct comparison comparison = { 0 };
	struct type_variant *variants[] = { from, to };
	struct type_index **indexes = survey->indexes;
	uint64_t position = survey->position++, counts[VERDICT_COUNT] = { 0 };

	if (survey->status && !text_equal(survey->status, status))
		return true;
	if (from && to) {
		/* A fingerprint does not cover the size of pointers. */
		if (from->fingerprint == to->fingerprint &&
		    indexes[0]->subject->image.is64 == indexes[1]->subject->image.is64)
			return true;
		if (!comparison_init(&comparison, survey->query,
				     &(struct found_type){ indexes[0], from->die },
				     &(struct found_type){ indexes[1], to->die }, err))
			return false;
	}

	cJSON *item = comparison.identical ? NULL : page_add(&survey->page, position);
	if (!item)
		return true;
	json_add_text(item, "kind", type_kind_name(survey->name->kind));
	json_add_text(item, "name", survey->name->text);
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
	for (size_t i = 0; i < BUFFER_COUNT(&comparison.differences, struct difference); i++)
		counts[BUFFER_ITEMS(&comparison.differences, struct difference)[i].verdict]++;
	for (size_t i = 0; i < VERDICT_COUNT; i++)
		json_add_uint(item, verdict_names[i], counts[i]);
	return true;
}

/* Pairs the types that are unchanged first, so that a changed one cannot take their partners. */
static bool survey_variants(struct survey *survey, struct type_variants from,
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
				if (!survey_pair(survey, &from.items[i], &to.items[j], err))
					return false;
			}
	for (size_t i = 0; i < from.count; i++) {
		struct type_variant *other =
			paired[i] ? NULL : counterpart_of(&from.items[i], to, taken);

		if (other)
			taken[other - to.items] = true;
		if (!paired[i] && !survey_pair(survey, &from.items[i], other, err))
			return false;
	}
	for (size_t j = 0; j < to.count; j++)
		if (!taken[j] && !survey_pair(survey, NULL, &to.items[j], err))
			return false;
	return true;
}

static bool survey_name(struct survey *survey, struct type_name *names[2], struct error *err)
{
	struct type_variants variants[2] = { 0 };

	for (size_t i = 0; i < 2; i++)
		if (names[i] &&
		    !type_index_variants(survey->indexes[i], names[i], false, &variants[i], err))
			return false;
	return survey_variants(survey, variants[0], variants[1], err);
}

static bool diff_all(struct query *query, struct type_index *indexes[2], struct error *err)
{
	struct survey survey = { query, indexes, .status = query_parameter(query, "status") };
	enum type_kind kind = TYPE_NONE;
	size_t next[2] = { 0 };

	if (survey.status && !text_lists_word("added removed changed", survey.status))
		return fail(err, ERR_BAD_REQUEST,
			    "status: '%.100s' is none of added, removed and changed",
			    survey.status);
	if (!query_type_kind(query, &kind, err) || !type_index_check_whole(indexes[0], err) ||
	    !type_index_check_whole(indexes[1], err) || !query_page(query, &survey.page, err))
		return false;
	for (uint64_t step = 0; !survey.page.full; step++) {
		struct type_name *names[2] = { 0 };

		for (size_t i = 0; i < 2; i++)
			if (next[i] < BUFFER_COUNT(&indexes[i]->names, struct type_name))
				names[i] = &BUFFER_ITEMS(&indexes[i]->names,
							 struct type_name)[next[i]];

		int order = names[0] && names[1] ? type_name_compare(names[0], names[1]) : 0;
		if (order)
			names[order < 0] = NULL;
		survey.name = names[0] ?: names[1];
		if (!survey.name)
			break;
		next[0] += names[0] != NULL;
		next[1] += names[1] != NULL;
		survey.position = step << VARIANT_BITS;
		if (step >= survey.page.first >> VARIANT_BITS &&
		    (kind == TYPE_NONE || kind == survey.name->kind) &&
		    query_wants_name(query, survey.name->text) && !survey_name(&survey, names, err))
			return fail_without_answer(query);
	}
	return true;
}

bool query_diff(struct query *query, struct error *err)
{
	static const char *const for_one[] = { "from_id", "to_id" };
	static const char *const for_all[] = { "q", "kind", "status", "limit", "cursor" };
	bool one = query_parameter(query, "type");
	struct type_index *indexes[2];

	for (size_t i = 0; i < (one ? COUNT_OF(for_all) : COUNT_OF(for_one)); i++)
		if (query_parameter(query, (one ? for_all : for_one)[i]))
			return fail(err, ERR_BAD_REQUEST, "%s: it has no meaning %s `type`",
				    (one ? for_all : for_one)[i], one ? "with" : "without");
	return query_type_index(query, "from", &indexes[0], err) &&
	       query_type_index(query, "to", &indexes[1], err) &&
	       (one ? diff_one : diff_all)(query, indexes, err);
}
