#include "inspector/history/history.h"

#include <inttypes.h>

#include "inspector/history/coverage.h"
#include "inspector/history/facts.h"
#include "inspector/history/near_names.h"
#include "inspector/history/spans.h"
#include "inspector/types/describe.h"
#include "inspector/types/spell.h"
#include "inspector/warning.h"

struct ordered_kernel {
	struct history_kernel kernel;
	struct release release;
	unsigned version_rank;
};

struct file_array {
	ARRAY_FIELDS(struct debug_file *);
};

struct history {
	struct query *query;
	struct history_request request;
	struct history_plan plan;
	ARRAY(struct ordered_kernel) kernels;
	struct coverage coverage;
	struct spans spans;

	/* Of the CPU and flavour in hand. */
	cJSON *followed;            /* owned; the summary of the candidate that was chosen last */
	struct found_type previous; /* a whole type in the kernel before; else it has no index */

	struct file_array loaded; /* the files that were opened for this kernel, and `previous` */
	bool is_found, has_owner; /* in any kernel: the subject, and the type of a member */
	bool is_ambiguous, has_unread_modules;
	struct debug_file *newest; /* the first file of the last kernel that was searched */
	struct near_names near;
	struct buffer obstacle; /* why the member's path cannot go on, if no name is at fault */
};

static void history_fini(struct history *history)
{
	array_fini(&history->kernels);
	coverage_fini(&history->coverage);
	cJSON_Delete(history->followed);
	array_fini(&history->loaded);
	buffer_fini(&history->obstacle);
}

static int compare_series(const struct ordered_kernel *a, const struct ordered_kernel *b)
{
	return strcmp(a->kernel.arch.text, b->kernel.arch.text)
		       ?: strcmp(a->release.flavour, b->release.flavour);
}

static int compare_versions(const void *left, const void *right)
{
	const struct ordered_kernel *a = left, *b = right;

	return release_compare(&a->release, &b->release);
}

static int compare_kernels(const void *left, const void *right)
{
	const struct ordered_kernel *a = left, *b = right;

	return compare_series(a, b)
		       ?: compare_versions(a, b)
		       ?: strcmp(a->kernel.release, b->kernel.release)
		       ?: strcmp(build_id_format(&a->kernel.build_id).text,
				 build_id_format(&b->kernel.build_id).text);
}

static bool read_plan(struct history *history, struct error *err)
{
	struct cursor c = cursor_over("the plan of a history", history->query->body, false);
	const void *bytes = cursor_bytes(&c, sizeof history->plan);

	if (!bytes)
		return cursor_error(&c, err, "truncated");
	memcpy(&history->plan, bytes, sizeof history->plan);
	while ((bytes = cursor_bytes(&c, sizeof(struct history_kernel)))) {
		struct ordered_kernel each = { 0 };

		memcpy(&each.kernel, bytes, sizeof each.kernel);
		each.release = release_parse(each.kernel.release);
		array_push(&history->kernels, each);
	}
	array_sort(&history->kernels, compare_versions);
	ARRAY_FOREACH(each, &history->kernels)
		if (each > history->kernels.items)
			each->version_rank =
				each[-1].version_rank + !!compare_versions(each - 1, each);
	array_sort(&history->kernels, compare_kernels);
	return array_check(&history->kernels, err);
}

/* Sets *out to NULL if it has no index, and no more DWARF may be read. */
static bool open_file(struct history *history, const struct build_id *id, enum index_kind kind,
		      struct debug_file **out, struct error *err)
{
	struct catalog *catalog = history->query->catalog;
	uint64_t *budget = &history->plan.dwarf_budget;

	if (!catalog->open_index || !catalog->open_index(catalog, id, kind, out)) {
		*out = NULL;
		if (!*budget)
			return true;
		if (!catalog->open(catalog, id, ROLE_DEBUGINFO, out, err))
			return false;
		*budget -= (*out)->image.size < *budget ? (*out)->image.size : *budget;
	}
	return array_add(&history->loaded, err, *out);
}

static bool search_file(struct history *history, const struct build_id *id,
			struct candidate_array *candidates, enum omission *omission,
			struct error *err)
{
	struct debug_file *types, *symbols;

	if (!open_file(history, id, INDEX_TYPES, &types, err))
		return false;
	symbols = types;
	if (types && debug_file_is_index(types) && !name_is_type(history->request.kind) &&
	    !open_file(history, id, INDEX_ADDRESSES, &symbols, err))
		return false;
	if (!symbols) {
		*omission = OMISSION_TOO_MUCH_DWARF;
		return true;
	}

	size_t count = candidates->count;
	if (!candidates_find(&history->request, history->query->catalog, types, symbols, candidates,
			     err))
		return false;

	const char *split = skeletons_problem(&types->skeletons);
	return candidates->count > count || !split ||
	       fail(err, ERR_BAD_INPUT, "%s may have it in split DWARF: %.400s",
		    types->identity.name, split);
}

static bool search_files(struct history *history, const struct history_kernel *kernel,
			 struct candidate_array *candidates, enum omission *omission,
			 struct error *err)
{
	bool wants_vmlinux = history_request_wants_vmlinux(&history->request);

	if (wants_vmlinux && kernel->has_dwarf &&
	    !search_file(history, &kernel->build_id, candidates, omission, err))
		return false;
	for (size_t i = 0; i < kernel->module_count && !*omission; i++)
		if (!search_file(history, &kernel->modules[i], candidates, omission, err))
			return false;
	if (!*omission && !candidates->count)
		*omission = !kernel->has_dwarf && (wants_vmlinux || !kernel->module_count)
				    ? OMISSION_NO_DWARF
				    : kernel->module_omission;
	return true;
}

/* The last kernel that is searched has the last word. */
static bool note_dead_end(struct history *history, struct type_index *index,
			  const struct dead_end *end, struct error *err)
{
	const char *path = history->request.member;
	int passed = (int)(end->rest - path) - (end->rest > path && end->rest[-1] == '.');
	struct buffer *obstacle = &history->obstacle;

	history->has_owner = true;
	if (history->is_found)
		return true;
	buffer_truncate(obstacle, 0);
	if (passed)
		buffer_printf(obstacle, "; the type of %.*s is ", passed, path);
	return (!passed || spell(&(struct speller){ index }, end->type, NULL, obstacle, err)) &&
	       near_names_add_members(&history->near, &history->request, index, end, err);
}

/* Describes them all. Sets *is_present to whether the chosen one has the member, if one is wanted.
 */
static bool describe_candidates(struct history *history, struct candidate_array *candidates,
				const struct candidate *chosen, cJSON *alternatives,
				bool *is_present, struct error *err)
{
	ARRAY_FOREACH(each, candidates) {
		struct type_index *holder;
		struct dead_end end;

		if (!candidate_describe(history->query, &history->request, each, &end, &holder,
					err))
			return false;
		if (each != chosen) {
			/* So that the answer shows where else to look. */
			history->is_found |= !end.rest;
			if (alternatives)
				cJSON_AddItemToArray(alternatives,
						     cJSON_Duplicate(each->summary, true));
			continue;
		}
		*is_present = !end.rest;
		if (end.rest && !note_dead_end(history, holder, &end, err))
			return false;
	}
	return true;
}

static bool has_rejected_index(const struct history *history, size_t first)
{
	for (size_t i = first; i < history->loaded.count; i++)
		if (history->loaded.items[i]->is_rejected)
			return true;
	return false;
}

/* Adds the kernel to the spans, unless it fails or sets *omission. */
static bool observe(struct history *history, const struct ordered_kernel *ordered,
		    enum omission *omission, struct error *err)
{
	const struct history_request *request = &history->request;
	const struct history_kernel *kernel = &ordered->kernel;
	SCOPED(candidates_fini) struct candidate_array candidates = { 0 };
	SCOPED(comparison_fini) struct comparison comparison = { 0 };
	AUTO_JSON cJSON *alternatives = cJSON_CreateArray();
	size_t first_file = history->loaded.count;
	struct found_type whole = { 0 };
	bool is_present = false;

	if (!search_files(history, kernel, &candidates, omission, err))
		return false;
	if (*omission)
		return true;

	struct candidate *chosen =
		candidates.count ? candidates_choose(&candidates, history->followed) : NULL;
	if (!describe_candidates(history, &candidates, chosen, alternatives, &is_present, err))
		return false;
	if (chosen && name_is_type(request->kind) && !request->member)
		whole = (struct found_type){ chosen->index, chosen->die };

	bool compares = whole.index && history->previous.index;
	if (compares &&
	    !comparison_init(&comparison, history->query, &history->previous, &whole, err))
		return false;
	if (has_rejected_index(history, first_file))
		return fail(err, ERR_BAD_INPUT, "an index is damaged");
	spans_add(&history->spans,
		  &(struct observation){ kernel, ordered->release.flavour, ordered->version_rank,
					 is_present ? chosen->summary : NULL, alternatives,
					 !kernel->module_omission && !kernel->has_unread_modules,
					 compares ? &comparison : NULL });
	history->previous = whole;
	history->is_found |= is_present;
	history->is_ambiguous |= candidates.count > 1;
	history->has_unread_modules |= !chosen && kernel->has_unread_modules;
	if (first_file < history->loaded.count)
		history->newest = history->loaded.items[first_file];
	if (chosen) {
		cJSON_Delete(history->followed);
		history->followed = TAKE(chosen->summary);
	}
	return true;
}

/* What is unpacked from the indexes of hundreds of kernels would be too much for a worker. */
static void unload_indexes(struct history *history)
{
	struct debug_file *kept = history->previous.index ? history->previous.index->file : NULL;

	ARRAY_FOREACH(each, &history->loaded)
		if (*each != kept && debug_file_is_index(*each))
			debug_file_drop_attachments(*each);
	history->loaded.count = 0;
	if (kept)
		array_push(&history->loaded, kept);
}

/* A kernel that cannot be read spoils no other. */
static bool add_kernel(struct history *history, const struct ordered_kernel *ordered,
		       struct error *err)
{
	enum omission omission = ordered->kernel.omission;
	size_t first_file = history->loaded.count;
	const char *reason = NULL;

	if (!omission && !observe(history, ordered, &omission, err)) {
		if (err->kind == ERR_NO_MEMORY)
			return false;
		omission = has_rejected_index(history, first_file) ? OMISSION_UNINDEXED
			   : err->kind == ERR_WOULD_BLOCK          ? OMISSION_EVICTED
								   : OMISSION_UNREADABLE;
		reason = omission == OMISSION_UNREADABLE ? err->message : NULL;
	}
	coverage_add(&history->coverage, &ordered->kernel, omission, reason);
	unload_indexes(history);
	return true;
}

static bool fail_unknown(struct history *history, struct error *err)
{
	const struct history_request *request = &history->request;
	uint64_t searched = history->coverage.counts[OMISSION_NONE];
	struct catalog *catalog = history->query->catalog;
	cJSON *problem = history->query->answer;
	struct buffer *hint = &history->obstacle;
	struct type_index *index;

	if (!history->has_owner && history->newest &&
	    (!type_index_of(history->newest, catalog, &index, err) ||
	     !near_names_add_file(&history->near, request, index, catalog, err)))
		return fail_without_answer(history->query);
	cJSON_DeleteItemFromObjectCaseSensitive(problem, "items");
	near_names_describe(&history->near, problem, hint);
	if (json_get_text(problem, "warning"))
		buffer_printf(hint, "; %s", json_get_text(problem, "warning"));
	return fail(err, ERR_NOT_FOUND,
		    "%s %.200s%s%.200s%s%.100s%s%.100s is in none of the kernels that were"
		    " searched (%" PRIu64 ")%s",
		    name_kind_text(request->kind), request->name, history->has_owner ? "." : "",
		    history->has_owner ? request->member : "", request->file ? " of " : "",
		    request->file ?: "", request->module ? " in " : "", request->module ?: "",
		    searched, buffer_text(hint));
}

static void add_warnings(const struct history *history, cJSON *answer)
{
	if (!history->kernels.count)
		result_warn(answer, "there is no kernel that passes the filters");
	if (history->is_ambiguous)
		result_warn(answer, "several things have this name: see `alternatives`, and choose"
				    " with `module` or `file`");
	if (history->has_unread_modules)
		result_warn(answer,
			    "where it is absent, it may be in a module that cannot be read");
}

bool query_history(struct query *query, struct error *err)
{
	SCOPED(history_fini) struct history history = { query };
	const struct history_request *request = &history.request;
	cJSON *answer = query->answer;

	if (!history_request_init(&history.request, query->parameters, err) ||
	    !read_plan(&history, err))
		return false;
	json_add_text(answer, "kind", name_kind_text(request->kind));
	json_add_text(answer, "name", request->name);
	json_add_text(answer, "member", request->member);
	history.spans = (struct spans){ request, cJSON_AddArrayToObject(answer, "items") };
	ARRAY_FOREACH(each, &history.kernels) {
		if (each > history.kernels.items && compare_series(each - 1, each) != 0) {
			history.spans.last = NULL;
			history.previous.index = NULL;
			cJSON_Delete(TAKE(history.followed));
		}
		if (!add_kernel(&history, each, err))
			return fail_without_answer(query);
	}
	coverage_describe(&history.coverage, &history.plan, answer);
	add_warnings(&history, answer);
	return history.is_found || !history.coverage.counts[OMISSION_NONE] ||
	       coverage_will_grow(&history.coverage) || history.plan.is_scanning ||
	       fail_unknown(&history, err);
}
