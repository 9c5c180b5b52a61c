/* Finding things: the files served, and what could not be. */
#include <sys/param.h>

#include "base/text.h"
#include "elf/module_file.h"
#include "indexer/index/file_list.h"
#include "indexer/index/files.h"
#include "indexer/index/problems.h"
#include "server/http/reply.h"
#include "server/routes/routes.h"
#include "server/routes/scope.h"
#include "service/upstream/upstream_files.h"

static void describe_place(const struct file_pair *file, enum role role, cJSON *summary)
{
	const struct located_file *found = &file->files[role];

	if (!file->has[role]) {
		cJSON_AddNullToObject(summary, role_name(role));
		return;
	}

	cJSON *place = cJSON_AddObjectToObject(summary, role_name(role));
	json_add_text(place, "path", found->origin.path.text);
	json_add_text(place, "member", found->origin.loose ? NULL : found->name.text);
	json_add_uint(place, "size", found->member.content.size);
	if (role == ROLE_DEBUGINFO)
		cJSON_AddBoolToObject(place, "dwarf",
				      found->elf.identity.debug_grade == DEBUG_FULL);
	else
		cJSON_AddBoolToObject(place, "signed",
				      found->elf.identity.code_grade == CODE_SIGNED);
}

static void summarize(const struct file_pair *file, cJSON *summary)
{
	struct elf_facts facts = file_pair_facts(file);

	identity_to_json(&facts.identity, &facts.relocations, summary);
	describe_place(file, ROLE_DEBUGINFO, summary);
	describe_place(file, ROLE_EXECUTABLE, summary);
}

static bool add_kernel_of(struct request *request, const struct identity *file, cJSON *summary,
			  struct error *err)
{
	struct file_filter filter = file_filter_of_kernel(file);
	AUTO_ARRAY struct identity_array found = { 0 };
	AUTO_ARRAY struct build_id_array builds = { 0 };
	SCOPED(inquiry_fini) struct inquiry inquiry = { 0 };

	if (file->kind == KIND_MODULE &&
	    !index_find_files(request->server->service.index, &filter, &found, err))
		return false;
	ARRAY_FOREACH(each, &found)
		array_push(&builds, each->build_id);
	if (file->kind == KIND_MODULE && *file->release && !found.count) {
		request_inquire(request, &inquiry);
		if (!inquiry_find_builds(&inquiry, &filter, &builds, err))
			return false;
	}
	json_add_build_id(summary, "kernel",
			  builds.count == 1 ? builds.items : &(struct build_id){ 0 });
	inquiry_report(&inquiry, summary);
	return array_check(&builds, err);
}

static bool get_summary(struct request *request, struct error *err)
{
	AUTO_JSON cJSON *summary = cJSON_CreateObject();
	struct build_id id;
	struct file_pair file;

	if (!build_id_parse(request_capture(request, "build_id"), &id, err) ||
	    !locate_pair(&request->server->service.locator, &id, &file, err))
		return false;

	struct elf_facts facts = file_pair_facts(&file);
	summarize(&file, summary);
	return add_kernel_of(request, &facts.identity, summary, err) &&
	       reply_json(request, MHD_HTTP_OK, summary, err);
}

static bool add_file(void *context, const struct file_list_place *place,
		     const struct file_pair *file)
{
	struct page *page = context;
	cJSON *item = page_add(page, 0);

	if (item)
		summarize(file, item);
	if (!page->full)
		return true;
	page_set_next(page, file_list_cursor(place).text);
	return false;
}

static uint32_t file_kind_bit(const char *word)
{
	for (enum file_kind kind = 0; kind < KIND_COUNT; kind++)
		if (text_equal(word, file_kind_name(kind)))
			return 1U << kind;
	return 0;
}

/* People know a module by the name of its file, too. */
static void read_name(const struct request *request, const char *argument, char *to,
		      size_t capacity)
{
	const char *name = request_argument(request, argument);

	if (!name)
		return;
	text_copy(to, capacity, name, strlen(name) - module_file_suffix_length(name));
	if (text_ends_with(to, ".ko") && !text_equal(to, ".ko"))
		to[strlen(to) - strlen(".ko")] = 0;
}

enum {
	MERGED_FILES_MAX = 1000 /* on one page, which then has a `next` whatever its limit */
};

static bool upstream_has_files(const struct inquiry *inquiry)
{
	ARRAY_FOREACH(each, &inquiry->respondents)
		if (list_first_item(each->answer) || json_get_text(each->answer, "next"))
			return true;
	return false;
}

static bool list_own_files(struct request *request, const struct file_list_filter *filter,
			   const struct file_list_place *from, struct list_reply *reply,
			   struct error *err)
{
	SCOPED(list_turn_end) struct list_turn turn = { 0 };

	/* A long list has had its turn, and must not keep short ones from theirs. */
	if (!reply->turn.turns && index_may_sort_all_files(filter) &&
	    !list_turn_take_sort(&turn, &request->server->budgets, err))
		return false;
	return index_list_files(request->server->service.index, filter, from, add_file,
				&reply->page, err);
}

static bool get_files(struct request *request, struct error *err)
{
	struct service *service = &request->server->service;
	struct scan_status scan = scan_state_status(&service->scanner.context.state);
	const char *cursor = request_argument(request, "cursor");
	SCOPED(list_reply_fini) struct list_reply reply;
	struct file_list_filter filter = { .accepts = origin_may_be_current };
	struct file_list_place from = { 0 };
	SCOPED(inquiry_fini) struct inquiry inquiry;
	struct page *page = &reply.page;
	struct build_scope scope;

	request_inquire(request, &inquiry);
	read_name(request, "name", filter.name, sizeof filter.name);
	read_name(request, "q", filter.part, sizeof filter.part);
	if (!list_reply_init(&reply, request, NULL, err))
		return false;
	if (cursor && !file_list_parse_cursor(cursor, &from))
		return fail(err, ERR_BAD_REQUEST,
			    "cursor: '%.100s' is not the `next` of an earlier page", cursor);
	if (inquiry.is_loop)
		return list_reply_send(&reply, request, NULL, err);
	if (!request_kinds(request, file_kind_bit, "module, kernel, executable, library, object",
			   &filter.kinds, err) ||
	    !scope_read_one_build(request, &inquiry, &scope, err) ||
	    !list_reply_await_turn(&reply, request, page->room, err))
		return false;

	uint64_t limit = MIN(page->room, MERGED_FILES_MAX);
	filter.scope = scope.kernel;
	if (!inquiry_list_files(&inquiry, &filter, scope.is_read_here, &from, limit, err))
		return request_fail_upstream(request, &inquiry);

	/* A merge needs all items at once, so ours are no more than theirs. */
	bool merges = upstream_has_files(&inquiry);
	if (merges) {
		page->room = limit;
		page->stream = NULL;
	}
	filter.scope = scope.local;
	if (!list_own_files(request, &filter, &from, &reply, err) ||
	    (merges && !files_merge(&inquiry, &filter, &from, limit, reply.list, err)))
		return false;
	if (scan.first_scan_pending && (*filter.name || *scope.kernel.release) && !*filter.part &&
	    !cursor && !list_first_item(reply.list))
		return fail(err, ERR_BUSY, SCAN_MAY_FIND_IT);
	return list_reply_send(&reply, request, &inquiry, err);
}

static bool add_problem(void *context, const struct listed_problem *problem)
{
	struct page *page = context;
	cJSON *item = page_add(page, problem->number);

	if (item) {
		json_add_text(item, "path", problem->path);
		json_add_text(item, "member", problem->member);
		json_add_text(item, "reason", problem->reason);
	}
	return !page->full;
}

static bool get_problems(struct request *request, struct error *err)
{
	SCOPED(list_reply_fini) struct list_reply reply;
	struct page *page = &reply.page;

	return list_reply_init(&reply, request, request_argument(request, "cursor"), err) &&
	       list_reply_await_turn(&reply, request, page->room, err) &&
	       index_list_problems(request->server->service.index, page->first, add_problem, page,
				   err) &&
	       list_reply_send(&reply, request, NULL, err);
}

const struct route finder_routes[] = {
	API_ROUTE("/files", get_files, "name q kind release kernel arch limit cursor"),
	API_ROUTE("/problems", get_problems, "limit cursor"),
	API_ROUTE("/buildid/{build_id}", get_summary, ""),
	{ 0 },
};
