#include "service/sources/find.h"

#include "base/log.h"
#include "base/source_path.h"
#include "base/text.h"
#include "service/sources/debian_package.h"
#include "service/sources/disk.h"
#include "service/sources/packaged_tree.h"

/* `answer` holds the bytes of search->name. */
static bool ask_dwarf(struct source_search *search, const char *path, struct buffer *answer,
		      struct error *err)
{
	AUTO_JSON cJSON *parameters = cJSON_CreateObject();

	buffer_truncate(answer, 0);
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

static bool find_by_name(struct source_search *search, enum source_scope scope,
			 struct found_source *found, struct error *err)
{
	AUTO_ARRAY struct source_candidate_array candidates = { 0 };

	return index_list_sources(search->finder->locator->index, search->id,
				  search->debuginfo.origin.path.text, search->canonical.text, scope,
				  origin_may_be_current, &candidates, err) &&
	       source_accept_first(search, &candidates, found, err);
}

static bool find_in_related_package(struct source_search *search, struct found_source *found,
				    struct error *err)
{
	return find_by_name(search, SCOPE_RELATED, found, err);
}

static bool find_in_repository(struct source_search *search, struct found_source *found,
			       struct error *err)
{
	struct fetcher *fetcher = search->finder->locator->fetcher;

	if (!fetcher_is_in_use(fetcher))
		return fail(err, ERR_NOT_FOUND, "there is no repository");
	return demand_sources(fetcher, search->id, err) &&
	       (find_in_related_package(search, found, err) ||
		(err->kind == ERR_NOT_FOUND && source_find_in_packaged_tree(search, found, err)) ||
		(err->kind == ERR_NOT_FOUND && source_find_in_dsc(search, found, err)));
}

/* Without a checksum, the name is all that ties the file to the debuginfo. */
static bool find_in_any_package(struct source_search *search, struct found_source *found,
				struct error *err)
{
	return find_by_name(search, search->name.md5 ? SCOPE_ALL : SCOPE_PLAUSIBLE, found, err);
}

/*
 * rpm copies these out of the build's own tree when the build has ended. If a file has changed by
 * then, no package anywhere has what was compiled, and this is the distribution's word for it.
 */
static bool find_copy_of_the_build(struct source_search *search, struct found_source *found,
				   struct error *err)
{
	AUTO_ARRAY struct source_candidate_array candidates = { 0 };

	if (text_starts_with(search->canonical.text, "/usr/src/debug/") &&
	    !index_list_sources(search->finder->locator->index, search->id,
				search->debuginfo.origin.path.text, search->canonical.text,
				SCOPE_RELATED, origin_may_be_current, &candidates, err))
		return false;
	if (candidates.count != 1 || !candidates.items->has_same_sources)
		return fail(err, ERR_NOT_FOUND, "not in a debugsource package");
	found->file = candidates.items->file;
	found->doubt = "this is the build's own copy, but not with the MD5 that the DWARF records";
	log_line(LOG_WARNING, "%s: %s: %s", found->file.origin.path.text, found->file.name.text,
		 found->doubt);
	return true;
}

static bool find_anywhere(struct source_search *search, struct found_source *found,
			  struct error *err)
{
	/* A loose file was most likely built from what lies beside it. */
	source_method *const for_loose[] = { source_find_on_disk,          find_in_related_package,
					     source_find_in_packaged_tree, source_find_in_dsc,
					     find_in_repository,           find_in_any_package };
	source_method *const for_packaged[] = {
		find_in_related_package, source_find_in_packaged_tree, source_find_in_dsc,
		source_find_on_disk,     find_in_repository,           find_in_any_package
	};
	source_method *const *methods = search->debuginfo.origin.loose ? for_loose : for_packaged;

	search->refusal.kind = ERR_NONE;
	search->needs_checksum = false;
	for (size_t i = 0; i < COUNT_OF(for_loose) && source_may_go_on(search); i++) {
		if (methods[i](search, found, err))
			return true;
		if (err->kind != ERR_NOT_FOUND)
			return false;
	}
	if (search->name.md5 && find_copy_of_the_build(search, found, err))
		return true;
	if (search->refusal.kind != ERR_NONE)
		return fail(err, ERR_NOT_FOUND, "the source %.300s is refused: %.690s",
			    search->name.path, search->refusal.message);
	return fail(
		err, ERR_NOT_FOUND,
		"the source %.600s is in no package, and under no scanned PATH or --source-root",
		search->name.path);
}

static bool find_here(struct source_search *search, const char *path, struct buffer *answer,
		      struct found_source *found, struct error *err)
{
	struct lookup debuginfo = { search->id, ROLE_DEBUGINFO, .may_block = true,
				    .local_only = true };
	const struct source_finder *finder = search->finder;
	struct scan_state *state = &finder->locator->scan->state;

	if (finder->config.disabled)
		return fail(err, ERR_NOT_FOUND, "sources are turned off by --disable-source-scan");
	if (!locate(finder->locator, debuginfo, &search->debuginfo, err) ||
	    !ask_dwarf(search, path, answer, err))
		return false;
	for (;;) {
		struct scan_status status = scan_state_status(state);
		bool may_turn_up = status.first_scan_pending ||
				   finder->locator->fetcher->remote->expects_listing;

		if (find_anywhere(search, found, err))
			return true;
		if (err->kind != ERR_NOT_FOUND || !may_turn_up ||
		    !scan_state_await_change(state, status.changes, true, err))
			return false;
	}
}

/* The checksum may be in debuginfo that came from upstream too. None is fetched for its sake. */
static bool accept_from_upstream(struct source_search *search, const char *path,
				 struct buffer *answer, struct found_source *found,
				 struct error *err)
{
	struct remote_name debuginfo = { REMOTE_DEBUGINFO, *search->id };

	if (!search->name.path && federation_has(search->finder->locator->federation, &debuginfo) &&
	    !ask_dwarf(search, path, answer, err) && error_is_transient(err))
		return false;
	return source_accept(search, found, err);
}

bool source_locate(const struct source_finder *finder, const struct relay_source *asker,
		   const struct build_id *id, const char *path, struct found_source *found,
		   struct error *err)
{
	struct federation *federation = finder->locator->federation;
	struct remote_name name = { REMOTE_SOURCE, *id };
	struct source_search search = { finder, id };
	AUTO_BUFFER struct buffer answer = { 0 };
	struct error upstream;

	if (!source_path_canonical(path, &name.source))
		return fail(err, ERR_NOT_FOUND, "no source has a path of %d bytes or more",
			    PATH_MAX);
	if (!federation_refuse_loop(federation, asker, err))
		return false;
	if (find_here(&search, name.source.text, &answer, found, err))
		return true;

	bool upstream_has_it =
		federation_find(federation, asker, &name, true, &found->file, &upstream);
	if (upstream_has_it &&
	    accept_from_upstream(&search, name.source.text, &answer, found, &upstream))
		return true;
	/* A client remembers a miss, so it is one only if both say so. */
	if (err->kind == ERR_NOT_FOUND && (upstream_has_it || upstream.kind != ERR_NOT_FOUND))
		*err = upstream;
	return false;
}
