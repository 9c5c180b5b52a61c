#include "inspector/oops/entry_result.h"

#include "base/text.h"
#include "inspector/oops/entry_match.h"

enum {
	TITLES_SEARCHED = 32
};

static bool describe_location(struct resolver *resolver, const struct log_entry *entry,
			      const struct code_location *location, cJSON *result,
			      struct error *err)
{
	json_add_address(result, "address",
			 entry->mention.function.length
				 ? file_address_of(resolver->file, location->address)
				 : entry->mention.address);
	return code_location_describe(resolver, location, result, err);
}

static bool describe_failure(const struct log_entry *entry, const struct build_id *id,
			     const struct error *cause, cJSON *result, struct error *err)
{
	json_add_address_if(result, "address", !entry->mention.function.length,
			    entry->mention.address);
	json_add_build_id(result, "build_id", id);
	return result_set_error(result, cause, err);
}

static bool add_candidates(struct resolver *resolver, const struct log_entry *entry,
			   const struct function_match *found, cJSON *result, struct error *err)
{
	cJSON *list =
		json_get(result, "candidates") ?: cJSON_AddArrayToObject(result, "candidates");

	for (size_t i = 0; i < found->count && cJSON_GetArraySize(list) < CANDIDATES_MAX; i++)
		if (!describe_location(resolver, entry, &found->locations[i],
				       json_append_object(list), err))
			return false;
	return true;
}

static void add_sought_file(const struct kernel_file *file, cJSON *result)
{
	if (file->missing.kind != ERR_NOT_FOUND && file->missing.kind != ERR_CONFLICT)
		return;

	cJSON *sought = cJSON_AddObjectToObject(result, "sought_file");
	json_add_text(sought, "name", file->sought->name);
	json_add_text(sought, "release", file->sought->release);
	json_add_text(sought, "outcome",
		      file->missing.kind == ERR_NOT_FOUND ? "absent" : "ambiguous");
}

static bool describe_without_build(const struct kernel_files *files, const struct log_entry *entry,
				   const struct kernel_file *file, cJSON *result, struct error *err)
{
	const struct build_choice *choice = &file->choice;
	struct entry_match match;

	for (size_t i = 0; i < choice->count; i++) {
		struct resolver *resolver = &choice->builds[i]->resolver;

		if (!resolver->file)
			continue;
		entry_match_find(resolver, files->log, entry, &match);
		if (!add_candidates(resolver, entry, &match.found, result, err))
			return false;
	}
	add_sought_file(file, result);
	return describe_failure(entry,
				choice->count == 1 ? &choice->builds[0]->identity.build_id
						   : &entry->mention.module_id,
				&file->missing, result, err);
}

static bool describe_match(struct build *build, const struct log_entry *entry,
			   const struct entry_match *match, cJSON *result, struct error *err)
{
	const struct function_match *found = &match->found;
	struct resolver *resolver = &build->resolver;

	if (!match->is_settled)
		return ((!found->count && found->function_count < 2) ||
			add_candidates(resolver, entry, found, result, err)) &&
		       describe_failure(entry, &build->identity.build_id, &match->problem, result,
					err);

	bool is_surely_stripped = found->fit == FIT_IF_STRIPPED && build->tie == TIE_LOGGED_ID;
	if (match->problem.kind != ERR_NONE && !is_surely_stripped)
		result_warn(result, "%s", match->problem.message);
	return describe_location(resolver, entry, found->locations, result, err);
}

static void add_entry(const struct log_entry *entry, const char *text, enum address_use use,
		      cJSON *result)
{
	json_add_text(result, "text", text);
	json_add_uint(result, "log_line", entry->line);
	cJSON_AddBoolToObject(result, "return_address", use == ADDRESS_RETURN);
	cJSON_AddBoolToObject(result, "reliable", entry->mention.reliable);
}

static bool describe_in_build(struct kernel_files *files, const struct log_entry *entry,
			      const char *text, struct build *build, cJSON *result,
			      struct error *err)
{
	struct entry_match match;

	entry_match_find(&build->resolver, files->log, entry, &match);
	add_entry(entry, text,
		  match.found.count ? match.found.locations[0].use
				    : log_entry_use(entry, &build->resolver.file->image),
		  result);
	return kernel_files_warn(files, entry, build, result, err) &&
	       describe_match(build, entry, &match, result, err);
}

/* What a result says, without the build's id and the folders that it was built in. Owned. */
static char *gist_of(const cJSON *result)
{
	AUTO_JSON cJSON *gist = cJSON_Duplicate(result, true);
	cJSON *frame;

	cJSON_DeleteItemFromObjectCaseSensitive(gist, "build_id");
	cJSON_ArrayForEach(frame, json_get(gist, "frames")) {
		json_add_text(frame, "name", text_base_name(json_get_text(frame, "file") ?: ""));
		cJSON_DeleteItemFromObjectCaseSensitive(frame, "file");
	}
	return cJSON_PrintUnformatted(gist);
}

/* The heading of a WARNING or a BUG has a path, and so the folder of the build that was loaded. */
static bool is_in_a_title(const struct kernel_log *log, const cJSON *result)
{
	const cJSON *frame;

	cJSON_ArrayForEach(frame, json_get(result, "frames"))
		for (size_t i = 0; i < log->reports.count && i < TITLES_SEARCHED; i++)
			if (log->reports.items[i].title.length && json_get_text(frame, "file") &&
			    span_holds(log->reports.items[i].title, json_get_text(frame, "file")))
				return true;
	return false;
}

static void add_other_builds(const struct build_choice *choice, size_t chosen, cJSON *result)
{
	cJSON *others = cJSON_AddArrayToObject(result, "other_builds");

	for (size_t i = 0; i < choice->count; i++)
		if (i != chosen)
			json_append_text(
				others,
				build_id_format(&choice->builds[i]->identity.build_id).text);
}

/* Leaves `result` empty unless all the builds that fit give one answer. */
static bool describe_if_agreed(struct kernel_files *files, const struct log_entry *entry,
			       const char *text, const struct build_choice *choice, cJSON *result,
			       struct error *err)
{
	AUTO_JSON cJSON *best = NULL;
	AUTO_FREE char *agreed = NULL;
	size_t chosen = 0;

	for (size_t i = 0; i < choice->count; i++) {
		struct build *build = choice->builds[i];
		AUTO_JSON cJSON *own = cJSON_CreateObject();

		/* Without the release, the right build is as likely to be one that is missing. */
		if (!build->resolver.file || build->tie == TIE_NAME)
			return true;
		if (!describe_in_build(files, entry, text, build, own, err))
			return false;

		AUTO_FREE char *gist = gist_of(own);
		if (!gist)
			return fail_no_memory(err);
		if (!json_get(own, "frames") || (agreed && !text_equal(gist, agreed)))
			return true;
		agreed = agreed ?: TAKE(gist);
		if (!best || (is_in_a_title(files->log, own) && !is_in_a_title(files->log, best))) {
			cJSON_Delete(best);
			best = TAKE(own);
			chosen = i;
		}
	}
	if (!best)
		return true;
	result->child = TAKE(best->child);
	add_other_builds(choice, chosen, result);
	return true;
}

bool entry_result_fill(struct kernel_files *files, const struct log_entry *entry, cJSON *result,
		       struct error *err)
{
	AUTO_FREE char *text = strndup(entry->text.start, entry->text.length);
	struct kernel_file file;

	if (!text || !result)
		return fail_no_memory(err);
	if (!kernel_files_find(files, entry, &file, err))
		return false;
	if (file.build)
		return describe_in_build(files, entry, text, file.build, result, err);
	if (!describe_if_agreed(files, entry, text, &file.choice, result, err))
		return false;
	if (result->child)
		return true;
	add_entry(entry, text, log_entry_use(entry, NULL), result);
	return describe_without_build(files, entry, &file, result, err);
}
