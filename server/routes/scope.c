#include "server/routes/scope.h"

#include "base/text.h"

static bool narrow_to_build(struct server *server, const char *id, struct kernel *scope,
			    struct error *err)
{
	struct kernel named = { 0 };
	struct file_pair pair;

	if (!build_id_parse(id, &named.build_id, err) ||
	    !locate_pair(&server->service.locator, &named.build_id, &pair, err))
		return false;

	struct identity found = file_pair_facts(&pair).identity;
	if (found.kind != KIND_KERNEL)
		return fail(err, ERR_BAD_REQUEST, "%s is the %s %s, not a vmlinux", id,
			    file_kind_name(found.kind), found.name);
	if (!*found.release)
		return fail(err, ERR_BAD_INPUT, "%s does not say which release it is", id);
	memcpy(named.release, found.release, sizeof named.release);
	named.arch = found.arch;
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
	text_copy(scope->release, sizeof scope->release, filter.release, SIZE_MAX);
	text_copy(scope->arch.text, sizeof scope->arch.text, arch ? arch : "", SIZE_MAX);
	if (release && *release && !*scope->release)
		return fail(err, ERR_BAD_REQUEST, "release: '%.100s' names no release", release);
	return !kernel || !*kernel || narrow_to_build(request->server, kernel, scope, err) ||
	       fail_within(err, "kernel");
}

bool kernel_describe(struct index *index, const struct kernel *kernel, cJSON *item,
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

bool scope_read_one_build(struct request *request, struct kernel *scope, struct error *err)
{
	struct index *index = request->server->service.index;
	AUTO_ARRAY struct kernel_array found = { 0 };
	size_t builds = 0;

	if (!scope_read(request, scope, err) ||
	    !demand_release(&request->server->service.fetcher, scope->release, scope->arch.text,
			    true, err) ||
	    (*scope->release && !index_list_kernels(index, scope, &found, err)))
		return false;

	ARRAY_FOREACH(each, &found)
		if (each->build_id.size)
			found.items[builds++] = *each;
	if (builds < 2)
		return true;

	AUTO_JSON cJSON *problem = cJSON_CreateObject();
	cJSON *candidates = cJSON_AddArrayToObject(problem, "candidates");
	for (size_t i = 0; i < builds; i++)
		if (!kernel_describe(index, &found.items[i], json_append_object(candidates), err))
			return false;
	request->problem = TAKE(problem);
	return fail(err, ERR_CONFLICT,
		    "release %s is ambiguous: it fits %zu builds; choose one with kernel=BUILD_ID",
		    scope->release, builds);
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
