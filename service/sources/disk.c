#include "service/sources/disk.h"

#include <fcntl.h>

#include "base/source_path.h"
#include "indexer/digest.h"
#include "service/sources/kernel_version.h"

DEFINE_ARRAY(path);

struct disk_search {
	struct source_search *source;
	const struct source_config *config;
	const struct path_array *roots; /* resolved */
	struct found_source *found;
};

/* Resolved for each request, since a root may be a link that is moved from build to build. */
static void add_roots(struct path_array *roots, const struct string_array *paths)
{
	ARRAY_FOREACH(each, paths) {
		struct path root;

		if (realpath(*each, root.text))
			array_push(roots, root);
	}
}

static bool is_under_a_root(const struct disk_search *search, const char *path)
{
	ARRAY_FOREACH(each, search->roots)
		if (path_is_below(path, each->text))
			return true;
	return false;
}

static bool is_secret(const struct source_config *config, const struct stat *file)
{
	struct stat secret;

	return config->secret_file && stat(config->secret_file, &secret) == 0 &&
	       secret.st_dev == file->st_dev && secret.st_ino == file->st_ino;
}

/*
 * The kernel says where the file that it found really is, and that same file is then read: no link
 * can be swapped in between.
 */
static bool open_under_a_root(const struct disk_search *search, const char *path, int *fd,
			      struct path *real, struct stat *status, struct error *err)
{
	AUTO_CLOSE int place = open(path, O_PATH | O_CLOEXEC);
	struct path link;

	err->kind = ERR_NONE;
	if ((place >= 0 || fail_errno(err, "cannot look for the source")) &&
	    path_format(&link, err, "/proc/self/fd/%d", place) && realpath(link.text, real->text) &&
	    is_under_a_root(search, real->text) && file_open(link.text, fd, status, err) &&
	    !is_secret(search->config, status))
		return true;
	return !error_is_shortage(err) && fail(err, ERR_NOT_FOUND, "not under a source root");
}

/* Refuses a file of a kernel that lies in the tree of another version. */
static bool check_tree(const struct disk_search *search, struct path folder, struct error *err)
{
	bool is_top = false;

	if (search->source->name.md5 || !*search->source->debuginfo.elf.identity.release)
		return true;
	for (char *slash; !is_top && (slash = strrchr(folder.text, '/'));) {
		AUTO_CLOSE int fd = -1;
		struct path path, real;
		struct stat status;

		*slash = 0;
		if (!path_format(&path, err, "%s/Makefile", folder.text) ||
		    !open_under_a_root(search, path.text, &fd, &real, &status, err)) {
			if (error_is_shortage(err))
				return false;
			continue;
		}
		if (!kernel_version_check(search->source,
					  (struct region){ fd, 0, (uint64_t)status.st_size },
					  &is_top, err))
			return source_refuse(search->source, err);
	}
	return true;
}

/* Whoever opens the path later is held to the digest taken here. */
static bool try_path(struct disk_search *search, const char *path, struct error *err)
{
	struct located_file *file = &search->found->file;
	AUTO_CLOSE int fd = -1;
	struct stat status;
	struct path real;

	if (!open_under_a_root(search, path, &fd, &real, &status, err) ||
	    !check_tree(search, real, err))
		return false;

	struct stamp stamp = stamp_of(&status);
	struct region_reader in = region_reader_over((struct region){ fd, 0, stamp.size });
	if (stamp.size > search->config->size_limit)
		return fail(err, ERR_LIMIT, "the source is larger than --max-member-size");
	*file = (struct located_file){
		.origin = { ORIGIN_LOCAL, .loose = true, real, .stamp = stamp },
		.member = { .number = 1, .packed_size = stamp.size, .mtime = status.st_mtime },
		.name = real,
	};
	return content_of_stream(&in.reader, &file->member.content, err) &&
	       source_accept(search->source, search->found, err);
}

static bool try_under_roots(struct disk_search *search, const char *relative, struct error *err)
{
	ARRAY_FOREACH(each, search->roots) {
		struct path path;

		if (!path_format(&path, err, "%s/%s", each->text, relative))
			continue;
		if (try_path(search, path.text, err))
			return true;
		if (err->kind != ERR_NOT_FOUND)
			return false;
	}
	return fail(err, ERR_NOT_FOUND, "not under a source root");
}

bool source_find_on_disk(struct source_search *source, struct found_source *found,
			 struct error *err)
{
	const struct source_config *config = &source->finder->config;
	const struct source_name *name = &source->name;
	AUTO_ARRAY struct path_array roots = { 0 };
	struct disk_search search = { source, config, &roots, found };
	struct path canonical;

	add_roots(&roots, &config->roots);
	/* An uploader chooses what the DWARF names, and must not read the scanned folders. */
	if (source->debuginfo.origin.kind != ORIGIN_UPLOAD)
		add_roots(&roots, config->scanned_paths);
	if (!array_check(&roots, err))
		return false;
	if (*name->path != '/')
		return try_under_roots(&search, name->path, err) ||
		       (err->kind == ERR_NOT_FOUND && try_under_roots(&search, name->tail, err));
	/* The second spelling does without the folder of the build, which may be gone. */
	return try_path(&search, name->path, err) ||
	       (err->kind == ERR_NOT_FOUND && source_path_canonical(name->path, &canonical) &&
		try_path(&search, canonical.text, err));
}
