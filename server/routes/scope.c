#include "server/routes/scope.h"

#include "base/text.h"
#include "server/http/reply.h"

static bool identify_file(struct service *service, struct kernel *named, struct error *err)
{
	struct build_id_text id = build_id_format(&named->build_id);
	struct file_pair pair;

	if (!locate_pair(&service->locator, &named->build_id, &pair, err))
		return false;

	struct identity found = file_pair_facts(&pair).identity;
	if (found.kind != KIND_KERNEL)
		return fail(err, ERR_BAD_REQUEST, "%s is the %s %s, not a vmlinux", id.text,
			    file_kind_name(found.kind), found.name);
	if (!*found.release)
		return fail(err, ERR_BAD_INPUT, "%s does not say which release it is", id.text);
	memcpy(named->release, found.release, sizeof named->release);
	named->arch = found.arch;
	return true;
}

/* Fills in the release and CPU. A repository or upstream tells them without sending vmlinux. */
static bool identify_build(struct request *request, struct kernel *named, struct error *err)
{
	struct service *service = &request->server->service;
	AUTO_ARRAY struct kernel_status_array listed = { 0 };
	AUTO_ARRAY struct merged_kernel_array found = { 0 };
	SCOPED(inquiry_fini) struct inquiry inquiry;
	struct file_pair pair;

	request_inquire(request, &inquiry);
	if (!index_find_pair(service->index, &named->build_id, origin_may_be_current, &pair, err))
		return false;
	if (!file_pair_exists(&pair) &&
	    (!index_list_remote_kernels(service->index, named, &listed, err) ||
	     (!listed.count && !inquiry_list_kernels(&inquiry, named, err)) ||
	     !kernels_merge(&inquiry, named, service->index, &listed, &found, err)))
		return false;
	if (!found.count)
		return identify_file(service, named, err);
	*named = found.items->kernel;
	return true;
}

static bool narrow_to_build(struct request *request, const char *id, struct kernel *scope,
			    struct error *err)
{
	struct kernel named = { 0 };

	if (!build_id_parse(id, &named.build_id, err) || !identify_build(request, &named, err))
		return false;
	if (!kernel_matches(scope, &named))
		return fail(err, ERR_BAD_REQUEST,
			    "%s is release %s for %s, which is not the release or arch asked for",
			    id, named.release, named.arch.text);
	*scope = named;
	return true;
}

bool scope_read(struct request *request, struct kernel *scope, struct error *err)
{
	const char *release = request_argument(request, "release");
	const char *arch = request_argument(request, "arch");
	const char *kernel = request_argument(request, "kernel");
	struct file_filter filter;

	*scope = (struct kernel){ 0 };
	file_filter_set_release(&filter, release ? release : "");
	TEXT_SET(scope->release, filter.release);
	TEXT_SET(scope->arch.text, arch ? arch : "");
	if (release && *release && !*scope->release)
		return fail(err, ERR_BAD_REQUEST, "release: '%.100s' names no release", release);
	return !kernel || !*kernel || narrow_to_build(request, kernel, scope, err) ||
	       fail_within(err, "kernel");
}

static bool describe_local(struct index *index, const struct kernel *kernel, cJSON *item,
			   struct error *err)
{
	struct file_pair pair;
	uint64_t modules;

	if (!index_count_modules(index, kernel, &modules, err) ||
	    !index_find_pair(index, &kernel->build_id, origin_may_be_current, &pair, err))
		return false;

	enum role role = pair.has[ROLE_DEBUGINFO] ? ROLE_DEBUGINFO : ROLE_EXECUTABLE;
	json_add_text(item, "release", kernel->release);
	json_add_text(item, "arch", kernel->arch.text);
	json_add_build_id(item, "build_id", &kernel->build_id);
	json_add_text(item, "path", pair.has[role] ? pair.files[role].origin.path.text : NULL);
	json_add_uint(item, "modules", modules);
	return true;
}

bool kernel_describe(struct index *index, const struct merged_kernel *kernel, cJSON *item,
		     struct error *err)
{
	if (!kernel->local)
		item_copy(kernel->item, kernel->source, item);
	else if (!describe_local(index, &kernel->kernel, item, err))
		return false;
	if (kernel->more_modules) {
		uint64_t modules = item_number(item, "modules") + kernel->more_modules;

		cJSON_DeleteItemFromObjectCaseSensitive(item, "modules");
		json_add_uint(item, "modules", modules);
	}
	return true;
}

static bool check_one_build(struct request *request, const struct kernel *scope,
			    const struct merged_kernel_array *kernels, struct error *err)
{
	size_t builds = 0;

	ARRAY_FOREACH(each, kernels)
		builds += each->kernel.build_id.size != 0;
	if (builds < 2)
		return true;

	AUTO_JSON cJSON *problem = cJSON_CreateObject();
	cJSON *candidates = cJSON_AddArrayToObject(problem, "candidates");
	ARRAY_FOREACH(each, kernels)
		if (each->kernel.build_id.size &&
		    !kernel_describe(request->server->service.index, each,
				     json_append_object(candidates), err))
			return false;
	request->problem = TAKE(problem);
	return fail(err, ERR_CONFLICT,
		    "release %s is ambiguous: it fits %zu builds; choose one with kernel=BUILD_ID",
		    scope->release, builds);
}

bool scope_read_one_build(struct request *request, struct inquiry *inquiry,
			  struct build_scope *scope, struct error *err)
{
	struct service *service = &request->server->service;
	AUTO_ARRAY struct kernel_array indexed = { 0 };
	AUTO_ARRAY struct kernel_status_array local = { 0 };
	AUTO_ARRAY struct merged_kernel_array kernels = { 0 };
	bool has_build = false;

	*scope = (struct build_scope){ 0 };
	if (!scope_read(request, &scope->kernel, err))
		return false;

	struct kernel release = scope->local = scope->kernel;
	release.build_id.size = 0;
	if (!*release.release)
		return true;
	if (!demand_release(&service->fetcher, release.release, release.arch.text, true, err) ||
	    !index_list_kernels(service->index, &release, &indexed, err))
		return false;
	ARRAY_FOREACH(each, &indexed) {
		has_build |= each->build_id.size != 0;
		if (each->build_id.size && kernel_matches(&scope->kernel, each))
			array_push(&local, (struct kernel_status){ *each, KERNEL_READY });
	}
	scope->is_read_here = local.count != 0;
	if (!has_build)
		scope->local = release;
	return array_check(&local, err) && inquiry_list_kernels(inquiry, &release, err) &&
	       kernels_merge(inquiry, &scope->kernel, service->index, &local, &kernels, err) &&
	       check_one_build(request, &scope->kernel, &kernels, err);
}

void request_inquire(const struct request *request, struct inquiry *inquiry)
{
	struct relay_source asker = request_asker(request);

	federation_inquire(request->server->service.federation, &asker, inquiry);
}

bool request_fail_upstream(struct request *request, struct inquiry *inquiry)
{
	request->problem = TAKE(inquiry->problem);
	return false;
}

bool list_reply_init(struct list_reply *reply, struct request *request, const char *cursor,
		     struct error *err)
{
	*reply = (struct list_reply){ cJSON_CreateObject(), .stream = reply_stream_start(request) };
	if (!page_init(&reply->page, request_argument(request, "limit"), cursor, reply->list, err))
		return false;
	reply->page.stream = &reply->stream;
	return true;
}

void list_reply_fini(struct list_reply *reply)
{
	cJSON_Delete(reply->list);
	json_stream_fini(&reply->stream);
	list_turn_end(&reply->turn);
}

bool list_reply_await_turn(struct list_reply *reply, struct request *request, uint64_t items,
			   struct error *err)
{
	return list_turn_take(&reply->turn, &request->server->budgets, items, err);
}

bool list_reply_send(struct list_reply *reply, struct request *request,
		     const struct inquiry *inquiry, struct error *err)
{
	if (inquiry)
		inquiry_report(inquiry, reply->list);
	return reply_stream(request, MHD_HTTP_OK, &reply->stream, reply->list, err);
}

bool request_kinds(const struct request *request, uint32_t (*bits_of)(const char *word),
		   const char *choices, uint32_t *kinds, struct error *err)
{
	for (const char *rest = request_argument(request, "kind"); rest && *rest;) {
		size_t length = strcspn(rest, ",");
		char word[32];

		text_copy(word, sizeof word, rest, length);
		if (!bits_of(word))
			return fail(err, ERR_BAD_REQUEST, "kind: '%s' is not one of %s", word,
				    choices);
		*kinds |= bits_of(word);
		rest += length + (rest[length] == ',');
	}
	return true;
}
