#include "inspector/oops/entry_result.h"

#include "inspector/oops/entry_match.h"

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
	if (entry->mention.function.length)
		cJSON_AddNullToObject(result, "address");
	else
		json_add_address(result, "address", entry->mention.address);
	json_add_build_id(result, "build_id", id);
	return result_set_error(result, cause, err);
}

static bool add_candidates(struct resolver *resolver, const struct log_entry *entry,
			   const struct function_match *found, cJSON *result, struct error *err)
{
	cJSON *list = cJSON_GetObjectItemCaseSensitive(result, "candidates")
			      ?: cJSON_AddArrayToObject(result, "candidates");

	for (size_t i = 0; i < found->count && cJSON_GetArraySize(list) < CANDIDATES_MAX; i++)
		if (!describe_location(resolver, entry, &found->locations[i],
				       json_append_object(list), err))
			return false;
	return true;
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

bool entry_result_fill(struct kernel_files *files, const struct log_entry *entry, cJSON *result,
		       struct error *err)
{
	AUTO_FREE char *text = strndup(entry->text.start, entry->text.length);
	enum address_use use = log_entry_use(entry, NULL);
	struct kernel_file file;
	struct entry_match match;

	if (!text)
		return fail_no_memory(err);
	if (!kernel_files_find(files, entry, &file, err))
		return false;
	if (file.build) {
		entry_match_find(&file.build->resolver, files->log, entry, &match);
		use = match.found.count ? match.found.locations[0].use
					: log_entry_use(entry, &file.build->resolver.file->image);
	}
	json_add_text(result, "text", text);
	json_add_uint(result, "log_line", entry->line);
	cJSON_AddBoolToObject(result, "return_address", use == ADDRESS_RETURN);
	cJSON_AddBoolToObject(result, "reliable", entry->mention.reliable);
	if (!file.build)
		return describe_without_build(files, entry, &file, result, err);
	return kernel_files_warn(files, entry, file.build, result, err) &&
	       describe_match(file.build, entry, &match, result, err);
}

bool entry_place_find(struct kernel_files *files, const struct log_entry *entry,
		      struct entry_place *place, struct error *err)
{
	struct kernel_file file;
	struct entry_match match;
	struct error ignored;

	*place = (struct entry_place){ 0 };
	if (!kernel_files_find(files, entry, &file, err))
		return false;
	if (!file.build)
		return true;
	entry_match_find(&file.build->resolver, files->log, entry, &match);

	const struct build_evidence *evidence = &file.build->evidence;
	if (match.is_settled)
		*place = (struct entry_place){
			&file.build->resolver,
			match.found.locations[0].address,
			match.found.locations[0].use,
			build_evidence_of(evidence, entry->report).entry ||
				!build_evidence_check_banner(evidence, entry, &ignored),
		};
	return true;
}
