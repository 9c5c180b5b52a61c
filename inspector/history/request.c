#include "inspector/history/request.h"

#include "base/text.h"
#include "inspector/types/parameters.h"

static const char *given(const cJSON *parameters, const char *name)
{
	const char *text = json_get_text(parameters, name);

	return text && *text ? text : NULL;
}

static bool read_bound(const cJSON *parameters, const char *name, struct release *bound,
		       struct error *err)
{
	const char *text = given(parameters, name);

	if (text)
		*bound = release_parse(text + (*text == 'v'));
	return !text || bound->number_count ||
	       fail(err, ERR_BAD_REQUEST, "%s: '%.100s' is no version, such as 6.1 or 6.1.0-9",
		    name, text);
}

static bool check_member(const struct history_request *request, struct error *err)
{
	if (!request->member)
		return true;
	if (!name_is_type(request->kind) || request->kind == TYPE_BASE)
		return fail(err, ERR_BAD_REQUEST, "member: a %s has none",
			    request->kind == TYPE_BASE ? "base type"
						       : name_kind_text(request->kind));
	/* A path through a pointer has no offset. */
	return (is_member_path(request->member) && !text_ends_with(request->member, ".") &&
		!strpbrk(request->member, "->")) ||
	       fail(err, ERR_BAD_REQUEST,
		    "member: '%.200s' is no path, such as se.load or rq[1].nr", request->member);
}

/* As it is pasted: "struct page", or a clone's symbol from a backtrace. */
static bool read_name(struct history_request *request, const char *kind, struct error *err)
{
	const char *name = request->name;

	if (!name)
		return fail(err, ERR_BAD_REQUEST, "name: it is required");
	if (text_starts_with(name, kind) && name[strlen(kind)] == ' ')
		request->name = name += strlen(kind) + 1;
	if (request->kind == NAME_FUNCTION && *name != '.' && strchr(name, '.')) {
		text_copy(request->stem, sizeof request->stem, name, strcspn(name, "."));
		request->name = request->stem;
	}
	return request->kind == NAME_FUNCTION || !strstr(name, "->") ||
	       fail(err, ERR_BAD_REQUEST,
		    "name: '%.200s' has ->; a member is a path with dots, and through no pointer",
		    name);
}

bool history_request_init(struct history_request *request, const cJSON *parameters,
			  struct error *err)
{
	const char *kind = given(parameters, "kind") ?: "";

	*request = (struct history_request){
		.kind = text_equal(kind, "function")   ? NAME_FUNCTION
			: text_equal(kind, "variable") ? NAME_VARIABLE
						       : type_kind_parse(kind),
		.name = given(parameters, "name"),
		.member = given(parameters, "member"),
		.module = given(parameters, "module"),
		.file = given(parameters, "file"),
		.arch = given(parameters, "arch"),
		.flavour = given(parameters, "flavour"),
	};
	if (request->kind == TYPE_NONE)
		return fail(err, ERR_BAD_REQUEST,
			    "kind: '%.100s' is none of struct, union, class, enum, typedef, base,"
			    " function and variable",
			    kind);
	if (!read_name(request, kind, err) || !check_member(request, err) ||
	    !read_bound(parameters, "from", &request->from, err) ||
	    !read_bound(parameters, "to", &request->to, err))
		return false;
	return !request->from.number_count || !request->to.number_count ||
	       release_is_up_to(&request->from, &request->to) ||
	       fail(err, ERR_BAD_REQUEST, "from: it is newer than `to`");
}

/* Debian's flavours end in their CPU, which may be left out. */
static bool flavour_matches(const char *wanted, const char *flavour, const char *arch)
{
	const char *rest = text_starts_with(flavour, wanted) ? flavour + strlen(wanted) : NULL;

	if (!*flavour)
		return text_equal(wanted, "none");
	return rest && (!*rest || (*rest == '-' && arch_name_matches(arch, rest + 1)));
}

bool history_request_covers(const struct history_request *request, const char *release,
			    const char *arch)
{
	struct release parsed = release_parse(release);

	return (!request->arch || arch_name_matches(arch, request->arch)) &&
	       (!request->flavour || flavour_matches(request->flavour, parsed.flavour, arch)) &&
	       (!request->from.number_count || release_compare(&parsed, &request->from) >= 0) &&
	       (!request->to.number_count || release_is_up_to(&parsed, &request->to));
}

bool history_request_wants_vmlinux(const struct history_request *request)
{
	return !request->module || text_equal(request->module, "vmlinux");
}

bool history_request_wants_modules(const struct history_request *request)
{
	return !request->module || !text_equal(request->module, "vmlinux");
}

struct file_filter history_request_modules(const struct history_request *request,
					   const char *release, const char *arch)
{
	struct file_filter filter = { .kinds = 1U << KIND_MODULE };
	const char *name = request->module ?: "", *ending = strstr(name, ".ko");

	text_copy(filter.name, sizeof filter.name, name,
		  ending && ending != name ? (size_t)(ending - name) : SIZE_MAX);
	TEXT_SET(filter.release, release);
	TEXT_SET(filter.arch, arch);
	return filter;
}
