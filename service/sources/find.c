#include "service/sources/find.h"

#include "base/source_path.h"
#include "base/text.h"
#include "indexer/index/sources.h"

struct source_search {
	const struct source_finder *finder;
	const struct build_id *id;
	struct located_file debuginfo;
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
	if (!query_run(search->finder->queries, query_source_name, parameters, NO_BYTES, answer,
		       err)) {
		/* A file without usable DWARF names no source. */
		if (err->kind == ERR_BAD_INPUT || err->kind == ERR_UNSUPPORTED)
			err->kind = ERR_NOT_FOUND;
		return false;
	}
	return source_name_parse(BYTES(answer->data + 1, answer->size - 1), &search->name, err) &&
	       (source_path_canonical(search->name.path, &search->canonical) ||
		fail(err, ERR_NOT_FOUND, "the name of the source is too long"));
}

static bool find_by_name(const struct source_search *search, struct located_file *found,
			 struct error *err)
{
	return index_find_source(search->finder->locator->index, search->id,
				 search->debuginfo.origin.path.text, search->canonical.text, false,
				 origin_may_be_current, found, err);
}

/* The name is then all that ties the file to the debuginfo. */
static bool find_in_any_package(const struct source_search *search, struct located_file *found,
				struct error *err)
{
	return index_find_source(search->finder->locator->index, search->id,
				 search->debuginfo.origin.path.text, search->canonical.text, true,
				 origin_may_be_current, found, err);
}

static bool find_on_disk(const struct source_search *search, struct located_file *found,
			 struct error *err)
{
	/* An uploader chooses what the DWARF names, and must not read the scanned folders. */
	return source_find_on_disk(&search->finder->config, &search->name,
				   search->debuginfo.origin.kind != ORIGIN_UPLOAD, found, err);
}

/* Any folder on the path may have been the top of the tree; the index knows it by its name. */
static bool find_below_some_folder(const struct source_search *search, struct located_file *found,
				   struct error *err)
{
	const char *start = search->canonical.text;

	for (const char *end; (end = strchr(start + 1, '/')); start = end) {
		char folder[NAME_MAX + 1];

		text_copy(folder, sizeof folder, start + 1, (size_t)(end - start - 1));
		if (index_find_in_source_tree(search->finder->locator->index, search->id, folder,
					      end, origin_may_be_current, found, err))
			return true;
		if (err->kind != ERR_NOT_FOUND)
			return false;
	}
	return fail(err, ERR_NOT_FOUND, "not in a source package");
}

static bool find_in_source_package(const struct source_search *search, struct located_file *found,
				   struct error *err)
{
	struct index *index = search->finder->locator->index;
	struct path tail;

	/* Debian's real-time kernels are built with a patch that the tree in linux-source lacks. */
	if (strstr(search->debuginfo.elf.identity.release, "-rt-"))
		return fail(err, ERR_NOT_FOUND, "not in a source package");
	if (*search->name.path == '/')
		return find_below_some_folder(search, found, err);
	/* The second is for a build in its own folder, with the tree's top mapped to nothing. */
	return index_find_in_source_tree(index, search->id, NULL, search->canonical.text,
					 origin_may_be_current, found, err) ||
	       (err->kind == ERR_NOT_FOUND && source_path_canonical(search->name.tail, &tail) &&
		index_find_in_source_tree(index, search->id, NULL, tail.text, origin_may_be_current,
					  found, err));
}

static bool find_anywhere(const struct source_search *search, struct located_file *found,
			  struct error *err)
{
	typedef bool method(const struct source_search *, struct located_file *, struct error *);
	/* A loose file was most likely built from what lies beside it. */
	method *const for_loose[] = { find_on_disk, find_by_name, find_in_source_package,
				      find_in_any_package };
	method *const for_packaged[] = { find_by_name, find_in_source_package, find_on_disk,
					 find_in_any_package };

	for (size_t i = 0; i < COUNT_OF(for_loose); i++) {
		if ((search->debuginfo.origin.loose ? for_loose : for_packaged)[i](search, found,
										   err))
			return true;
		if (err->kind != ERR_NOT_FOUND)
			return false;
	}
	return fail(
		err, ERR_NOT_FOUND,
		"the source %.600s is in no package, and under no scanned PATH or --source-root",
		search->name.path);
}

static bool find_here(const struct source_finder *finder, const struct build_id *id,
		      const char *path, struct located_file *found, struct error *err)
{
	struct lookup debuginfo = { id, ROLE_DEBUGINFO, .may_block = true, .local_only = true };
	struct scan_state *state = &finder->locator->scan->state;
	struct source_search search = { finder, id };
	AUTO_BUFFER struct buffer answer = { 0 };

	if (finder->config.disabled)
		return fail(err, ERR_NOT_FOUND, "sources are turned off by --disable-source-scan");
	if (!locate(finder->locator, debuginfo, &search.debuginfo, err) ||
	    !ask_dwarf(&search, path, &answer, err))
		return false;
	for (;;) {
		struct scan_status status = scan_state_status(state);

		if (find_anywhere(&search, found, err))
			return true;
		if (err->kind != ERR_NOT_FOUND || !status.first_scan_pending ||
		    !scan_state_await_change(state, status.changes, true, err))
			return false;
	}
}

bool source_locate(const struct source_finder *finder, const struct relay_source *asker,
		   const struct build_id *id, const char *path, struct located_file *found,
		   struct error *err)
{
	struct federation *federation = finder->locator->federation;
	struct remote_name name = { REMOTE_SOURCE, *id };
	struct error upstream;

	if (!source_path_canonical(path, &name.source))
		return fail(err, ERR_NOT_FOUND, "no source has a path of %d bytes or more",
			    PATH_MAX);
	if (!federation_refuse_loop(federation, asker, err))
		return false;
	if (find_here(finder, id, name.source.text, found, err) ||
	    federation_find(federation, asker, &name, true, found, &upstream))
		return true;
	/* A client remembers a miss, so it is one only if both say so. */
	if (err->kind == ERR_NOT_FOUND && upstream.kind != ERR_NOT_FOUND)
		*err = upstream;
	return false;
}
