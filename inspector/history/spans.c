#include "inspector/history/spans.h"

#include "base/text.h"
#include "inspector/history/candidates.h"

/* The fields in which the kernels of a span agree. */
static const char *const compared[] = { "module",   "type",  "size",      "offset", "bit_offset",
					"bit_size", "value", "signature", "attach", "symbols" };

static void add_copy(cJSON *object, const cJSON *field)
{
	if (field)
		cJSON_AddItemToObject(object, field->string, cJSON_Duplicate(field, true));
}

static bool field_differs(const cJSON *span, const cJSON *facts, const char *key)
{
	const cJSON *a = json_get(span, key), *b = json_get(facts, key);

	if (cJSON_IsString(a) && cJSON_IsString(b) && text_lists_word("type signature", key))
		return !spelled_alike(a->valuestring, b->valuestring);
	return ((a && !cJSON_IsNull(a)) || (b && !cJSON_IsNull(b))) && !cJSON_Compare(a, b, true);
}

/* Where several have the name, one from another source file is another thing. */
static bool is_replaced(const cJSON *span, const struct observation *seen)
{
	return (cJSON_GetArraySize(json_get(span, "alternatives")) ||
		cJSON_GetArraySize(seen->alternatives)) &&
	       !candidate_sources_match(span, seen->facts);
}

static bool is_present(const cJSON *span)
{
	return cJSON_IsTrue(json_get(span, "present"));
}

static void list_differences(const cJSON *span, const struct observation *seen, cJSON *list)
{
	if (is_present(span) != (seen->facts != NULL))
		json_append_text(list, "present");
	if (!is_present(span) || !seen->facts)
		return;
	for (size_t i = 0; i < COUNT_OF(compared); i++)
		if (field_differs(span, seen->facts, compared[i]))
			json_append_text(list, compared[i]);
	if (is_replaced(span, seen))
		json_append_text(list, "file");
	if (seen->comparison && seen->comparison->differences.count)
		json_append_text(list, "members");
}

static void add_side(cJSON *entry, const char *key, const cJSON *facts)
{
	cJSON *side =
		facts ? cJSON_AddObjectToObject(entry, key) : cJSON_AddNullToObject(entry, key);

	for (size_t i = 0; facts && i < COUNT_OF(compared); i++)
		add_copy(side, json_get(facts, compared[i]));
	if (facts)
		add_copy(side, json_get(facts, "literal"));
}

/* The subject itself, as an entry of /diff. A bit field's storage changes as it moves. */
static void add_entry(const struct spans *spans, const struct observation *seen, cJSON *changes)
{
	const cJSON *from = is_present(spans->last) ? spans->last : NULL, *to = seen->facts, *each;
	bool has_bits = json_get(from, "bit_size") && json_get(to, "bit_size"), has_moved = false;
	cJSON *entry = cJSON_CreateObject();

	json_add_text(entry, "name", spans->request->member ?: spans->request->name);
	add_side(entry, "from", from);
	add_side(entry, "to", to);

	cJSON *aspects = cJSON_AddArrayToObject(entry, "differences");
	cJSON_ArrayForEach(each, json_get(changes, "differences"))
		if (text_lists_word("offset bit_offset", each->valuestring))
			has_moved |= field_differs(from, to, has_bits ? "bit_offset" : "offset");
		else if (!text_lists_word(has_bits ? "present size" : "present", each->valuestring))
			json_append_text(aspects, each->valuestring);

	enum verdict verdict = !from                                       ? VERDICT_ADDED
			       : !to                                       ? VERDICT_REMOVED
			       : has_moved && !cJSON_GetArraySize(aspects) ? VERDICT_MOVED
									   : VERDICT_CHANGED;
	if (has_moved)
		json_append_text(aspects, "offset");
	if (!cJSON_AddItemToArray(json_get(changes, verdict_name(verdict)), entry))
		cJSON_Delete(entry);
}

/* NULL if there are none. */
static cJSON *describe_changes(const struct spans *spans, const struct observation *seen)
{
	AUTO_JSON cJSON *changes = cJSON_CreateObject();
	cJSON *differences = cJSON_AddArrayToObject(changes, "differences");

	list_differences(spans->last, seen, differences);
	if (!cJSON_GetArraySize(differences))
		return NULL;
	describe_differences(seen->comparison ? &seen->comparison->differences
					      : &(struct difference_array){ 0 },
			     changes);
	if (!seen->comparison)
		add_entry(spans, seen, changes);
	return TAKE(changes);
}

/* What every span of the request has, if only as null. */
static const char *fields_of(const struct history_request *request)
{
	if (request->kind == NAME_FUNCTION)
		return "module file line size signature attach";
	if (request->member)
		return "module file line size offset type";
	return request->kind == NAME_VARIABLE || request->kind == TYPE_TYPEDEF
		       ? "module file line size type"
		       : "module file line size";
}

static void start_span(struct spans *spans, const struct observation *seen, cJSON *changes)
{
	cJSON *span = spans->last = json_append_object(spans->items);
	const char *keys = fields_of(spans->request);
	const cJSON *field;
	char key[16];

	json_add_text(span, "arch", seen->kernel->arch.text);
	json_add_text(span, "flavour", seen->flavour);
	cJSON_AddArrayToObject(span, "releases");
	cJSON_AddArrayToObject(span, "build_ids");
	cJSON_AddArrayToObject(span, "version_ranks");
	cJSON_AddBoolToObject(span, "present", seen->facts != NULL);
	cJSON_ArrayForEach(field, seen->facts)
		add_copy(span, field);
	while (text_next_word(&keys, " ", key, sizeof key))
		if (!json_get(span, key))
			cJSON_AddNullToObject(span, key);
	cJSON_AddArrayToObject(span, "alternatives");
	cJSON_AddTrueToObject(span, "modules_searched");
	if (!changes)
		cJSON_AddNullToObject(span, "changes");
	else if (!cJSON_AddItemToObject(span, "changes", changes))
		cJSON_Delete(changes);
}

/* The first `count` of the list are from earlier kernels. */
static bool is_listed(const cJSON *list, int count, const cJSON *alternative)
{
	for (const cJSON *each = cJSON_GetArrayItem(list, 0); count--; each = each->next)
		if (!field_differs(each, alternative, "module") &&
		    candidate_sources_match(each, alternative))
			return true;
	return false;
}

void spans_add(struct spans *spans, const struct observation *seen)
{
	const struct build_id *id = &seen->kernel->build_id;
	cJSON *changes = spans->last ? describe_changes(spans, seen) : NULL;
	const cJSON *each;

	if (!spans->last || changes)
		start_span(spans, seen, changes);

	cJSON *span = spans->last, *alternatives = json_get(span, "alternatives");
	int known = cJSON_GetArraySize(alternatives);
	json_append_text(json_get(span, "releases"), seen->kernel->release);
	json_append_text(json_get(span, "build_ids"), id->size ? build_id_format(id).text : NULL);
	cJSON_AddItemToArray(json_get(span, "version_ranks"),
			     cJSON_CreateNumber(seen->version_rank));
	cJSON_ArrayForEach(each, seen->alternatives)
		if (alternatives && !is_listed(alternatives, known, each))
			cJSON_AddItemToArray(alternatives, cJSON_Duplicate(each, true));
	if (span && !seen->searched_all_modules)
		cJSON_ReplaceItemInObjectCaseSensitive(span, "modules_searched",
						       cJSON_CreateFalse());
}
