#include "service/sources/disk.h"

#include <fcntl.h>

#include "base/source_path.h"
#include "base/text.h"
#include "indexer/digest.h"

DEFINE_ARRAY(path);

struct disk_search {
	const struct source_config *config;
	const struct path_array *roots; /* resolved */
	struct located_file *found;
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
	ARRAY_FOREACH(each, search->roots) {
		const char *root = each->text;

		if (text_equal(root, "/") ||
		    (text_starts_with(path, root) && path[strlen(root)] == '/'))
			return true;
	}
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
 * can be swapped in between. Whoever opens the path later is held to the digest taken here.
 */
static bool try_path(struct disk_search *search, const char *path, struct error *err)
{
	AUTO_CLOSE int place = open(path, O_PATH | O_CLOEXEC);
	AUTO_CLOSE int fd = -1;
	struct path link, real;
	struct stat status;

	if (place < 0 || !path_format(&link, err, "/proc/self/fd/%d", place) ||
	    !realpath(link.text, real.text) || !is_under_a_root(search, real.text) ||
	    !file_open(link.text, &fd, &status, err) || is_secret(search->config, &status))
		return fail(err, ERR_NOT_FOUND, "not under a source root");

	struct stamp stamp = stamp_of(&status);
	struct region_reader in = region_reader_over((struct region){ fd, 0, stamp.size });
	if (stamp.size > search->config->size_limit)
		return fail(err, ERR_LIMIT, "the source is larger than --max-member-size");
	*search->found = (struct located_file){
		.origin = { ORIGIN_LOCAL, .loose = true, real, .stamp = stamp },
		.member = { .number = 1, .packed_size = stamp.size, .mtime = status.st_mtime },
		.name = real,
	};
	return content_of_stream(&in.reader, &search->found->member.content, err);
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

bool source_find_on_disk(const struct source_config *config, const struct source_name *name,
			 bool in_scanned_paths, struct located_file *found, struct error *err)
{
	AUTO_ARRAY struct path_array roots = { 0 };
	struct disk_search search = { config, &roots, found };
	struct path canonical;

	add_roots(&roots, &config->roots);
	if (in_scanned_paths)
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
