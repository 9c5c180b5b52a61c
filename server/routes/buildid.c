/* The debuginfod protocol's look-ups of ELF files by build id, in each view. */
#include "base/text.h"
#include "server/http/fields.h"
#include "server/http/file_reply.h"
#include "server/routes/routes.h"

static bool read_layout(const struct request *request, struct layout *layout, struct error *err)
{
	const char *base = request_argument(request, "base");

	if (!request->has_view || request->view != VIEW_LINKED)
		return (!base && !request_argument(request, "section")) ||
		       fail(err, ERR_BAD_REQUEST,
			    "base and section place a module, so they need the /linked prefix");
	ARRAY_FOREACH(each, &request->arguments) {
		if (!text_lists_word("base section", each->name))
			return fail(
				err, ERR_BAD_REQUEST,
				"unknown parameter '%.100s'; the linked view takes base or section",
				each->name);
		if (text_equal(each->name, "section") &&
		    !layout_parse_section(layout, each->value, err))
			return false;
	}
	if (base && request->arguments.count > 1)
		return fail(err, ERR_BAD_REQUEST, "give either one base or sections");
	return !base || text_parse_address(base, &layout->base) ||
	       fail(err, ERR_BAD_REQUEST, "base '%.100s' is not a hexadecimal address", base);
}

/* Without a prefix: portable, unless this client would reject it and linked can be made. */
static void choose_view(const struct request *request, struct served_file *served)
{
	const struct elf_facts *elf = &served->file->elf;
	const struct arch *arch = arch_find(elf->identity.machine);
	unsigned client =
		field_elfutils_version(request_header(request, MHD_HTTP_HEADER_USER_AGENT));

	served->variant.view = request->has_view ? request->view : VIEW_PORTABLE;
	if (request->has_view || !arch->portable_since_elfutils || !elf->identity.relocatable)
		return;
	served->depends_on_user_agent = true;
	if (client && client < arch->portable_since_elfutils && !elf->relocations.unsupported)
		served->variant.view = VIEW_LINKED;
}

/* `section` is NULL for the whole file. */
static bool send_role(struct request *request, enum role role, const char *section,
		      struct error *err)
{
	SCOPED(layout_fini) struct layout layout = { 0 };
	struct located_file file;
	struct served_file served = { &file, { VIEW_ORIGINAL, &layout, section } };
	struct relay_source asker = request_asker(request);
	struct build_id id;
	struct lookup lookup = { &id, role, request->may_block, .asker = &asker };

	if (!build_id_parse(request_capture(request, "build_id"), &id, err) ||
	    !read_layout(request, &layout, err) ||
	    !locate(&request->server->service.locator, lookup, &file, err))
		return false;
	if (role == ROLE_DEBUGINFO)
		choose_view(request, &served);
	return reply_file(request, &served, err);
}

static bool get_debuginfo(struct request *request, struct error *err)
{
	return send_role(request, ROLE_DEBUGINFO, NULL, err);
}

static bool get_executable(struct request *request, struct error *err)
{
	return send_role(request, ROLE_EXECUTABLE, NULL, err);
}

/* A debug file holds no bytes for the sections that are loaded, but the executable does. */
static bool get_section(struct request *request, struct error *err)
{
	const char *name = request_capture(request, "name");
	struct error second;

	if (send_role(request, ROLE_DEBUGINFO, name, err))
		return true;
	if (err->kind != ERR_NOT_FOUND && err->kind != ERR_BUSY)
		return false;
	if (send_role(request, ROLE_EXECUTABLE, name, &second))
		return true;
	/* Debuginfo that cannot be had just now may still hold the section. */
	if (second.kind != ERR_NOT_FOUND)
		*err = second;
	return false;
}

const struct route buildid_routes[] = {
	{ "GET", "/buildid/{build_id}/debuginfo", get_debuginfo, ROUTE_IN_VIEWS,
	  .label = "debuginfo" },
	{ "GET", "/buildid/{build_id}/executable", get_executable, ROUTE_IN_VIEWS,
	  .label = "executable" },
	{ "GET", "/buildid/{build_id}/section/{name...}", get_section, ROUTE_IN_VIEWS,
	  .label = "section" },
	{ 0 },
};
