#include "cli/merge.h"

#include "base/text.h"
#include "cli/fields.h"

bool merge_is_needless(const cJSON *local)
{
	const cJSON *results = json_get(local, "results"), *result;

	cJSON_ArrayForEach(result, results)
		if (!has_value(result, "frames") || has_value(result, "warning"))
			return false;
	return cJSON_GetArraySize(results);
}

/* The better is the greater. */
enum worth {
	WORTH_ERROR,
	WORTH_CANDIDATES,
	WORTH_DOUBTFUL_FUNCTION,
	WORTH_FUNCTION,
	WORTH_DOUBTFUL_LINE,
	WORTH_LINE,
};

static enum worth worth_of(const cJSON *result)
{
	const cJSON *frames = json_get(result, "frames");

	if (!cJSON_GetArraySize(frames))
		return has_value(result, "candidates") ? WORTH_CANDIDATES : WORTH_ERROR;
	if (has_value(result, "warning"))
		return has_value(frames->child, "file") ? WORTH_DOUBTFUL_LINE
							: WORTH_DOUBTFUL_FUNCTION;
	return has_value(frames->child, "file") ? WORTH_LINE : WORTH_FUNCTION;
}

static bool local_is_better(struct catalog *files, const cJSON *local, const cJSON *served)
{
	struct debug_file *file;
	struct error ignored;
	struct build_id id;
	const char *id_text = json_get_text(local, "build_id") ?: "";

	/* With vmlinux, a server may have a cause to doubt the same file that is unknown here. */
	if (worth_of(local) == WORTH_LINE && worth_of(served) == WORTH_DOUBTFUL_LINE)
		return !text_equal(id_text, json_get_text(served, "build_id") ?: "");
	if (worth_of(local) != WORTH_ERROR || worth_of(served) != WORTH_ERROR)
		return worth_of(local) >= worth_of(served);
	/* Of two errors, that of the party with the file says more. */
	return build_id_parse(id_text, &id, &ignored) &&
	       catalog_open_either(files, &id, ROLE_DEBUGINFO, &file, &ignored);
}

/* The first from `other` on that is not of an earlier line. The two parties may differ in version.
 */
static cJSON *catch_up(cJSON *other, const cJSON *item)
{
	while (other && number_of(other, "log_line") < number_of(item, "log_line"))
		other = other->next;
	return other;
}

static bool is_counterpart(const cJSON *item, const cJSON *other)
{
	return cJSON_IsObject(item) && cJSON_IsObject(other) &&
	       number_of(item, "log_line") == number_of(other, "log_line") &&
	       text_equal(json_get_text(item, "text") ?: "", json_get_text(other, "text") ?: "");
}

static void copy_member(cJSON *to, const cJSON *from, const char *key)
{
	cJSON *copy = cJSON_Duplicate(json_get(from, key), true);

	if (!copy)
		cJSON_DeleteItemFromObjectCaseSensitive(to, key);
	else if (!(json_get(to, key) ? cJSON_ReplaceItemInObjectCaseSensitive(to, key, copy)
				     : cJSON_AddItemToObject(to, key, copy)))
		cJSON_Delete(copy);
}

/* But for `report`, which is an index in its own answer. */
static void swap_contents(cJSON *result, cJSON *other)
{
	cJSON *members = result->child;

	copy_member(other, result, "report");
	result->child = other->child;
	other->child = members;
}

struct taken_results {
	ARRAY_FIELDS(bool);
};

static void merge_reports(cJSON *base, const cJSON *donor, const struct taken_results *taken)
{
	const cJSON *reports = json_get(donor, "reports");
	cJSON *other = reports ? reports->child : NULL, *report;

	cJSON_ArrayForEach(report, json_get(base, "reports")) {
		uint64_t pc = number_of(report, "pc_result");

		other = catch_up(other, report);
		if (!is_counterpart(report, other))
			continue;

		bool has_pc =
			has_value(report, "pc_result") && pc < taken->count && taken->items[pc];
		if (has_pc)
			copy_member(report, other, "explanation");
		if (has_value(other, "code") && (has_pc || !has_value(report, "code")))
			copy_member(report, other, "code");
	}
}

/* Reports hold indexes of results. So one answer keeps its form, and takes from the other. */
void merge_answers(struct catalog *files, cJSON **local, cJSON **served)
{
	bool base_is_local = cJSON_GetArraySize(json_get(*local, "results")) >
				     cJSON_GetArraySize(json_get(*served, "results")) ||
			     (json_get(*local, "reports") && !json_get(*served, "reports"));
	cJSON *base = base_is_local ? *local : *served, *donor = base_is_local ? *served : *local;
	cJSON *other = json_get(donor, "results")->child, *result;
	AUTO_ARRAY struct taken_results taken = { 0 };

	cJSON_ArrayForEach(result, json_get(base, "results")) {
		other = catch_up(other, result);

		bool paired = is_counterpart(result, other);
		bool takes = paired && (base_is_local ? !local_is_better(files, result, other)
						      : local_is_better(files, other, result));
		if (takes)
			swap_contents(result, other);
		array_push(&taken, takes);
		other = paired ? other->next : other;
	}
	merge_reports(base, donor, &taken);
	if (!has_value(base, "release") && has_value(donor, "release"))
		copy_member(base, donor, "release");
	if (!has_value(base, "warning") && has_value(donor, "warning") && base_is_local)
		copy_member(base, donor, "warning");
	*local = base;
	*served = donor;
}
