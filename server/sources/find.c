#include "server/sources/find.h"

#include "base/source_path.h"
#include "base/text.h"
#include "indexer/index/sources.h"
#include "server/locate.h"
#include "server/queries.h"
#include "server/scan/scanner.h"
#include "server/sources/disk.h"

struct source_search {
	struct server *server;
	const struct build_id *id;
	struct origin debuginfo;
	struct source_name name;
	struct path canonical; /* of name.path */
};

/* `answer` holds the bytes of search->name. */
static bool ask_dwarf(struct source_search *search, const char *path, struct buffer *answer,
		      struct error *err)
{
	AUTO_JSON cJSON *parameters = cJSON_CreateObject();

	json_add_build_id(parameters, "build_id", search->id);
	json_add_text(parameters, "path", path);
	if (!query_run(search->server, query_source_name, parameters, NO_BYTES, answer, err)) {
		/* A file without usable DWARF names no source. */
		if (err->kind == ERR_BAD_INPUT || err->kind == ERR_UNSUPPORTED)
			err->kind = ERR_NOT_FOUND;
		return false;
	}
	return source_name_parse(BYTES(answer->data + 1, answer->size - 1), &search->name, err) &&
	       (source_path_canonical(search->name.path, &search->canonical) ||
		fail(err, ERR_NOT_FOUND, "the name of the source is too long"));
}

static bool find_by_name(const struct source_search *search, struct origin *origin,
			 struct error *err)
{
	return index_find_source(search->server->index, search->id, search->debuginfo.path.text,
				 search->canonical.text, false, origin, err);
}

/* The name is then all that ties the file to the debuginfo. */
static bool find_in_any_package(const struct source_search *search, struct origin *origin,
				struct error *err)
{
	return index_find_source(search->server->index, search->id, search->debuginfo.path.text,
				 search->canonical.text, true, origin, err);
}

static bool find_on_disk(const struct source_search *search, struct origin *origin,
			 struct error *err)
{
	/* An uploader chooses what the DWARF names, and must not get to read the scanned folders.
	 */
	return source_find_on_disk(search->server->options, &search->name,
				   !search->debuginfo.uploaded, origin, err);
}

/* Any folder on the path may have been the top of the tree; the index knows it by its name. */
static bool find_below_some_folder(const struct source_search *search, struct origin *origin,
				   struct error *err)
{
	const char *start = search->canonical.text;

	for (const char *end; (end = strchr(start + 1, '/')); start = end) {
		char folder[NAME_MAX + 1];

		text_copy(folder, sizeof folder, start + 1, (size_t)(end - start - 1));
		if (index_find_in_source_tree(search->server->index, search->id, folder, end,
					      origin, err))
			return true;
		if (err->kind != ERR_NOT_FOUND)
			return false;
	}
	return fail(err, ERR_NOT_FOUND, "not in a source package");
}

static bool find_in_source_package(const struct source_search *search, struct origin *origin,
				   struct error *err)
{
	struct index *index = search->server->index;
	struct path tail;

	/* Debian's real-time kernels are built with a patch that the tree in linux-source lacks. */
	if (strstr(search->debuginfo.elf.identity.release, "-rt-"))
		return fail(err, ERR_NOT_FOUND, "not in a source package");
	if (*search->name.path == '/')
		return find_below_some_folder(search, origin, err);
	/*
	 * The second is for a build in a folder of its own that had the tree's top mapped to
	 * nothing.
	 */
	return index_find_in_source_tree(index, search->id, NULL, search->canonical.text, origin,
					 err) ||
	       (err->kind == ERR_NOT_FOUND && source_path_canonical(search->name.tail, &tail) &&
		index_find_in_source_tree(index, search->id, NULL, tail.text, origin, err));
}

static bool find_anywhere(const struct source_search *search, struct origin *origin,
			  struct error *err)
{
	typedef bool finder(const struct source_search *, struct origin *, struct error *);
	/* A loose file was most likely built from what lies beside it. */
	finder *const for_loose[] = { find_on_disk, find_by_name, find_in_source_package,
				      find_in_any_package };
	finder *const for_packaged[] = { find_by_name, find_in_source_package, find_on_disk,
					 find_in_any_package };

	for (size_t i = 0; i < COUNT_OF(for_loose); i++) {
		if ((search->debuginfo.loose ? for_loose : for_packaged)[i](search, origin, err))
			return true;
		if (err->kind != ERR_NOT_FOUND)
			return false;
	}
	return fail(
		err, ERR_NOT_FOUND,
		"the source %.600s is in no package, and under no scanned PATH or --source-root",
		search->name.path);
}

bool source_locate(struct server *server, const struct build_id *id, const char *path,
		   struct origin *origin, struct error *err)
{
	struct source_search search = { .server = server, .id = id };
	AUTO_BUFFER struct buffer answer = { 0 };

	if (server->options->no_sources)
		return fail(err, ERR_NOT_FOUND, "sources are turned off by --disable-source-scan");
	if (!locate_local(server, id, ROLE_DEBUGINFO, true, &search.debuginfo, err) ||
	    !ask_dwarf(&search, path, &answer, err))
		return false;
	for (;;) {
		struct scan_status status = scanner_status(server->scanner);

		if (find_anywhere(&search, origin, err))
			return true;
		if (err->kind != ERR_NOT_FOUND || !status.first_scan_pending ||
		    !scanner_await_change(server->scanner, status.changes, true, err))
			return false;
	}
}
