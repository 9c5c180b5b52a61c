#include "cli/local/split_search.h"

#include "base/text.h"
#include "inspector/split/contents.h"

struct search {
	uint64_t dwo_id;
	const struct workspace *workspace;
	int fd;
	uint64_t size;
	struct error refusal; /* of the first file that might have been it */
};

/* ERR_CONFLICT for the .dwo of another unit. A package without the unit is ERR_NOT_FOUND. */
static bool check_file(struct search *search, const char *path, struct error *err)
{
	SCOPED(mapping_fini) struct mapping mapped = { 0 };
	AUTO_ARRAY struct dwo_id_array ids = { 0 };
	AUTO_CLOSE int fd = -1;
	struct stat status;

	if (!file_open(path, &fd, &status, err) ||
	    !mapping_init(&mapped, fd, (uint64_t)status.st_size, false, err))
		return false;
	if (!split_contents_list(BYTES(mapped.data, mapped.size), search->workspace, &ids, err))
		return fail_within(err, "%s", path);
	ARRAY_FOREACH(id, &ids)
		if (*id == search->dwo_id) {
			search->fd = TAKE_FD(fd);
			search->size = mapped.size;
			return true;
		}
	return fail(err, ids.count == 1 ? ERR_CONFLICT : ERR_NOT_FOUND,
		    "%s has another DWO id, and so is of another build", path);
}

/* The path is the three parts, run together. */
static bool try_path(struct search *search, const char *start, const char *middle, const char *end)
{
	struct error cause;
	struct path path;

	if (path_format(&path, &cause, "%s%s%s", start, middle, end) &&
	    check_file(search, path.text, &cause))
		return true;
	if (search->refusal.kind == ERR_NOT_FOUND && cause.kind != ERR_NOT_FOUND) {
		search->refusal = cause;
		search->refusal.kind = ERR_BAD_INPUT; /* so that it spoils only this unit */
	}
	return false;
}

static bool try_by_name(struct search *search, const struct split_request *request,
			const char *owner)
{
	struct path beside = path_parent(owner), undebugged;
	const char *name = request->name, *folder = request->folder ?: ".";

	text_copy(undebugged.text, sizeof undebugged.text, owner,
		  strlen(owner) - (text_ends_with(owner, ".debug") ? strlen(".debug") : 0));
	if (try_path(search, owner, "", ".dwp") ||
	    (!text_equal(undebugged.text, owner) && try_path(search, undebugged.text, "", ".dwp")))
		return true;
	if (!name)
		return false;
	/* The tree may have moved: try each ending of the name, the longest first. */
	for (const char *rest = name; rest; rest = strchr(rest + 1, '/'))
		if (!*rest || try_path(search, beside.text, "/", rest))
			return *rest;
	return *name == '/' ? try_path(search, "", "", name) : try_path(search, folder, "/", name);
}

bool split_search(const struct split_request *request, const struct string_array *given,
		  const char *owner, const struct workspace *workspace, int *fd, uint64_t *size,
		  struct error *err)
{
	struct search search = { request->dwo_id, workspace, .fd = -1 };

	error_set(&search.refusal, ERR_NOT_FOUND, "no file has that DWO id");
	ARRAY_FOREACH(path, given) {
		if (check_file(&search, *path, err))
			break;
		if (err->kind != ERR_CONFLICT && err->kind != ERR_NOT_FOUND)
			search.refusal = *err;
	}
	if (search.fd < 0 && !try_by_name(&search, request, owner))
		return fail_with(err, &search.refusal);
	*fd = search.fd;
	*size = search.size;
	return true;
}
