#include "service/sources/debian_package.h"

#include "base/source_path.h"
#include "base/text.h"
#include "indexer/index/debian_sources.h"
#include "service/sources/patched_tree.h"

struct debian_tree {
	struct patched_tree tree;
	struct index *index;
	struct debian_part_array parts;
};

static void debian_tree_fini(struct debian_tree *debian)
{
	stored_fini(&debian->tree.series);
	array_fini(&debian->parts);
}

static const struct debian_part *part_for(const struct debian_tree *debian, enum debian_role role)
{
	ARRAY_FOREACH(part, &debian->parts)
		if (debian_role_of(part->name) == role)
			return part;
	return NULL;
}

/* Its absence is not ERR_NOT_FOUND, which would say that the tree lacks a file. */
static bool find_part(const struct debian_tree *debian, const struct debian_part *part,
		      struct origin *found, struct error *err)
{
	return index_find_debian_part(debian->index, part, origin_may_be_current, found, err) ||
	       (err->kind == ERR_NOT_FOUND &&
		fail(err, ERR_BAD_INPUT, "%s is missing, damaged or has another SHA-256",
		     part->name));
}

static bool find_in_part(const struct debian_tree *debian, const struct debian_part *part,
			 const char *path, struct located_file *found, struct error *err)
{
	struct path top = { "" }, name;
	struct origin tarball;

	return find_part(debian, part, &tarball, err) &&
	       (debian_role_of(part->name) == DEBIAN_TARBALL ||
		index_read_top_folder(debian->index, &tarball, &top, err)) &&
	       path_format(&name, err, "%s%s", top.text, path) &&
	       index_find_in_tarball(debian->index, &tarball, name.text, found, err);
}

/* A component, and then the debian.tar, each replace their folder of upstream's tarball. */
static bool find_unpatched(const struct patched_tree *self, const char *path,
			   struct located_file *found, struct error *err)
{
	const struct debian_tree *debian = (const struct debian_tree *)self;
	const struct debian_part *packaging = part_for(debian, DEBIAN_TARBALL);

	if (packaging) {
		if (find_in_part(debian, packaging, path, found, err))
			return true;
		if (err->kind != ERR_NOT_FOUND || text_starts_with(path, "/debian/"))
			return false;
	}
	ARRAY_FOREACH(part, &debian->parts) {
		struct bytes folder = debian_component_of(part->name);

		if (folder.size && *path && bytes_start_with(BYTES_OF_TEXT(path + 1), folder) &&
		    path[1 + folder.size] == '/')
			return find_in_part(debian, part, path + 1 + folder.size, found, err);
	}
	return find_in_part(debian, part_for(debian, DEBIAN_MAIN_TARBALL), path, found, err);
}

static bool read_parts(struct debian_tree *debian, struct error *err)
{
	SCOPED(stored_fini) struct stored list = STORED_NONE;
	struct located_file file = { debian->tree.origin };

	if (!source_derive(debian->tree.search, run_dsc_job, &file, &list, err))
		return false;

	size_t count = list.body_size / sizeof(struct debian_part);
	if (!array_extend(&debian->parts, count))
		return fail_no_memory(err);
	if (!region_read(stored_body(&list), 0, debian->parts.items,
			 array_bytes(&debian->parts).size, err))
		return false;
	ARRAY_FOREACH(part, &debian->parts)
		part->name[sizeof part->name - 1] = part->sha256[sizeof part->sha256 - 1] = 0;
	if (!part_for(debian, DEBIAN_MAIN_TARBALL))
		return fail(err, ERR_BAD_INPUT, "the .dsc lists no tarball");
	ARRAY_FOREACH(part, &debian->parts)
		if (!find_part(debian, part, &file.origin, err))
			return fail_within(err, "%s",
					   text_base_name(debian->tree.origin.path.text));
	return true;
}

static bool read_series(struct debian_tree *debian, struct error *err)
{
	const struct debian_part *quilt = part_for(debian, DEBIAN_TARBALL);
	const struct debian_part *part = quilt ?: part_for(debian, DEBIAN_DIFF);
	struct located_file file = { 0 };

	if (!quilt && source_series_choice(debian->tree.search).real_time)
		return fail(err, ERR_BAD_INPUT, "%s lacks the patches of a real-time kernel",
			    text_base_name(debian->tree.origin.path.text));
	return !part || (find_part(debian, part, &file.origin, err) &&
			 source_derive(debian->tree.search,
				       quilt ? run_quilt_series_job : run_single_patch_job, &file,
				       &debian->tree.series, err));
}

/*
 * What follows the tree's top in an absolute path; or NULL. dpkg-source calls that folder
 * NAME-UPSTREAM, to which Ubuntu adds the revision. A checkout is called NAME, but so are the
 * installed headers of another version.
 */
static const char *below_top(const char *path, const struct source_package *source)
{
	const char *epoch = strchr(source->version, ':'),
		   *version = epoch ? epoch + 1 : source->version;
	const char *revision = strrchr(version, '-'), *last = NULL;
	struct error ignored;
	struct path top;

	if (text_starts_with(path, "/usr/include/") || text_starts_with(path, "/usr/lib/") ||
	    !path_format(&top, &ignored, "/%s-%.*s", source->name,
			 (int)(revision ? (size_t)(revision - version) : strlen(version)), version))
		return NULL;
	for (const char *at = path; (at = strstr(at, top.text)); at++)
		if (at[strlen(top.text)] == '/' || at[strlen(top.text)] == '-')
			last = at;
	if (!last && path_format(&top, &ignored, "/%s/", source->name))
		last = strstr(path, top.text);
	return last ? strchr(last + 1, '/') : NULL;
}

/* The unit's folder is below the top, or else the top was mapped to "." or, by Linux, to nothing.
 */
static bool find_relative(const struct patched_tree *tree, struct found_source *found,
			  struct error *err)
{
	const struct source_search *search = tree->search;
	struct path tail;

	if (patched_tree_find(tree, search->canonical.text, found, err))
		return true;
	/* Any other tail is a file in the unit's folder, such as a config.h that the build made. */
	bool may_start_at_top = *search->debuginfo.elf.identity.release ||
				text_starts_with(search->name.tail, "./");
	return err->kind == ERR_NOT_FOUND && may_start_at_top && source_may_go_on(search) &&
	       source_path_canonical(search->name.tail, &tail) &&
	       !text_equal(tail.text, search->canonical.text) &&
	       patched_tree_find(tree, tail.text, found, err);
}

/*
 * A Makefile that asks dpkg-buildflags by itself maps its own folder to ".". One file's name is no
 * evidence of that, as the build may have made the file. So several units must agree.
 */
static bool find_mapped_folder(const struct debian_tree *debian, struct path *folder,
			       struct error *err)
{
	const char *const *samples = debian->tree.search->name.samples;
	struct located_file file;
	struct path top, whole;

	*folder->text = 0;
	if (!samples[0] || !samples[1])
		return true;
	for (const char *const *sample = samples; *sample; sample++) {
		if (find_unpatched(&debian->tree, *sample, &file, err))
			return true;
		if (err->kind != ERR_NOT_FOUND)
			return false;
	}
	if (!find_part(debian, part_for(debian, DEBIAN_MAIN_TARBALL), &file.origin, err) ||
	    !index_read_top_folder(debian->index, &file.origin, &top, err) ||
	    !index_find_folder_with(debian->index, &file.origin, samples, &whole, err))
		return err->kind == ERR_NOT_FOUND;
	return !text_starts_with(whole.text, top.text) ||
	       path_format(folder, err, "%s", whole.text + strlen(top.text));
}

bool source_find_in_dsc(struct source_search *search, struct found_source *found, struct error *err)
{
	SCOPED(debian_tree_fini)
	struct debian_tree debian = { { find_unpatched, search, .series = STORED_NONE },
				      search->finder->locator->index };
	struct source_package source;
	struct path folder, joined;
	const char *path = NULL;

	if (!index_find_dsc(debian.index, search->id, origin_may_be_current, &debian.tree.origin,
			    err) ||
	    !index_read_provenance(debian.index, &debian.tree.origin, &source, err))
		return false;
	if (*search->name.path == '/' && !(path = below_top(search->canonical.text, &source)))
		return fail(err, ERR_NOT_FOUND, "not in a source package");
	if (!read_parts(&debian, err))
		return source_refuse(search, err);
	if (!read_series(&debian, err)) {
		search->needs_checksum = true;
		return source_refuse(search, err);
	}
	if (path)
		return patched_tree_find(&debian.tree, path, found, err);
	if (!find_mapped_folder(&debian, &folder, err))
		return source_refuse(search, err);
	if (!*folder.text)
		return find_relative(&debian.tree, found, err);
	if (!path_format(&joined, err, "%s/%s", folder.text, search->name.path) ||
	    !source_path_canonical(joined.text, &folder))
		return fail(err, ERR_NOT_FOUND, "the name of the source is too long");
	return patched_tree_find(&debian.tree, folder.text, found, err);
}
