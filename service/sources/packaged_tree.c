#include "service/sources/packaged_tree.h"

#include "base/source_path.h"
#include "base/text.h"
#include "service/sources/patched_tree.h"

struct packaged_tree {
	struct patched_tree tree;
	const char *folder; /* its name during the build; or NULL */
};

static void packaged_tree_fini(struct packaged_tree *packaged)
{
	stored_fini(&packaged->tree.series);
}

static bool list(const struct packaged_tree *packaged, const char *path,
		 struct source_candidate_array *candidates, struct error *err)
{
	const struct source_search *search = packaged->tree.search;

	return index_list_in_source_tree(search->finder->locator->index, search->id,
					 packaged->folder, path, origin_may_be_current, candidates,
					 err);
}

static bool find_unpatched(const struct patched_tree *self, const char *path,
			   struct located_file *found, struct error *err)
{
	AUTO_ARRAY struct source_candidate_array candidates = { 0 };

	if (!list((const struct packaged_tree *)self, path, &candidates, err))
		return false;
	if (!candidates.count)
		return fail(err, ERR_NOT_FOUND, "not in a source package");
	*found = candidates.items->file;
	return true;
}

static bool find_at(const struct packaged_tree *packaged, const char *path,
		    struct found_source *found, struct error *err)
{
	AUTO_ARRAY struct source_candidate_array candidates = { 0 };
	struct source_search *search = packaged->tree.search;

	if (!list(packaged, path, &candidates, err))
		return false;
	if (!source_series_choice(search).real_time)
		return source_accept_first(search, &candidates, found, err);
	if (packaged->tree.series.fd >= 0)
		return patched_tree_find(&packaged->tree, path, found, err);
	/* Without the patch, only a checksum can tell that it leaves this file alone. */
	if (search->name.md5 || !candidates.count)
		return source_accept_first(search, &candidates, found, err);
	error_set(err, ERR_NOT_FOUND,
		  "%s lacks the patches of a real-time kernel, which come with the kernel's .dsc",
		  text_base_name(candidates.items->file.origin.path.text));
	return source_refuse(search, err);
}

static bool read_real_time_patch(struct patched_tree *tree, struct error *err)
{
	struct source_search *search = tree->search;
	struct located_file patch;

	if (!index_find_real_time_patch(search->finder->locator->index, search->id,
					origin_may_be_current, &patch, err))
		return err->kind == ERR_NOT_FOUND;
	tree->origin = patch.origin;
	return source_derive(search, run_single_patch_job, &patch, &tree->series, err) ||
	       source_refuse(search, err);
}

/* Any folder on the path may have been the top of the tree; the index knows it by its name. */
static bool find_below_some_folder(struct packaged_tree packaged, struct found_source *found,
				   struct error *err)
{
	const struct source_search *search = packaged.tree.search;
	const char *start = search->canonical.text;
	char folder[NAME_MAX + 1];

	packaged.folder = folder;
	for (const char *end; (end = strchr(start + 1, '/')); start = end) {
		text_copy(folder, sizeof folder, start + 1, (size_t)(end - start - 1));
		if (packaged.tree.series.fd >= 0 && !text_starts_with(folder, "linux"))
			continue;
		if (find_at(&packaged, end, found, err))
			return true;
		if (err->kind != ERR_NOT_FOUND || !source_may_go_on(search))
			return false;
	}
	return fail(err, ERR_NOT_FOUND, "not in a source package");
}

bool source_find_in_packaged_tree(struct source_search *search, struct found_source *found,
				  struct error *err)
{
	SCOPED(packaged_tree_fini)
	struct packaged_tree packaged = { { find_unpatched, search, .series = STORED_NONE } };
	struct path tail;

	if (source_series_choice(search).real_time && !read_real_time_patch(&packaged.tree, err))
		return false;
	if (*search->name.path == '/')
		return find_below_some_folder(packaged, found, err);
	/* The second is for a build in its own folder, with the tree's top mapped to nothing. */
	return find_at(&packaged, search->canonical.text, found, err) ||
	       (err->kind == ERR_NOT_FOUND && source_may_go_on(search) &&
		source_path_canonical(search->name.tail, &tail) &&
		find_at(&packaged, tail.text, found, err));
}
