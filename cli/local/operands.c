#include "cli/local/operands.h"

#include <fts.h>

#include "base/log.h"
#include "cli/input_file.h"
#include "inspector/split/contents.h"

enum {
	/* More files than this that are named are closed again until they are needed. */
	NAMED_OPEN_MAX = 64
};

bool local_files_can_add(const char *path)
{
	return file_is_folder(path) || local_file_state_of(path) != LOCAL_IGNORED;
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Links to files count, as in .build-id. Links to folders, such as a kernel's `build`, do not. */
static bool add_folder(struct local_files *local, const char *path, struct error *err)
{
	AUTO(fts_close) FTS *walk = NULL;
	struct local_file *added;
	struct path root;

	/* The whole path, as one with lib/modules/RELEASE in it tells the release. */
	if (access(path, R_OK) != 0 || !realpath(path, root.text) ||
	    !(walk = fts_open((char *[]){ root.text, NULL }, FTS_NOCHDIR | FTS_PHYSICAL,
			      compare_names)))
		return fail_errno(err, "cannot read the folder");
	for (const FTSENT *each; (each = fts_read(walk));)
		if (each->fts_info == FTS_DNR)
			log_line(LOG_WARNING, "%s: %s", each->fts_path, strerror(each->fts_errno));
		else if ((each->fts_info == FTS_F || each->fts_info == FTS_SL) &&
			 !local_file_append(&local->files, each->fts_path, local->sources, &added,
					    err))
			return false;
	return true;
}

static bool add_file(struct local_files *local, struct local_file *file, struct error *err)
{
	struct build_id *id = &file->identity.build_id;

	if (!local_file_open(file, local->workspace, err))
		return false;
	if (!id->size) {
		id->size = 8;
		store_uint(id->data, id->size, true, local->sources - 1);
		file->file->identity = file->identity;
	}
	if (split_contents_detect(&file->file->image))
		array_push(&local->split_paths, file->path);
	if (local->sources > NAMED_OPEN_MAX)
		local_file_close(file);
	return array_check(&local->split_paths, err);
}

static bool choose_main(struct local_files *local, struct identity *main, struct error *err)
{
	AUTO_ARRAY struct identity_array found = { 0 };

	if (!local_files_find_in_last(local, 1U << KIND_KERNEL, &found, err) ||
	    (!found.count && !local_files_find_in_last(local, 0, &found, err)))
		return false;
	if (!found.count)
		return fail(err, ERR_NOT_FOUND, "it holds no ELF file with a build id");
	*main = found.items[0];
	return found.count == 1 ||
	       fail(err, ERR_CONFLICT,
		    "it holds %zu %s: give it with --with, and name one by its build id, as RELEASE"
		    " or as RELEASE/MODULE",
		    found.count, main->kind == KIND_KERNEL ? "kernels" : "files");
}

static bool add_source(struct local_files *local, const char *path, struct identity *main,
		       struct error *err)
{
	struct local_file *file;

	local->sources++;
	if (file_is_folder(path))
		return add_folder(local, path, err) && (!main || choose_main(local, main, err));
	if (!local_file_append(&local->files, path, local->sources, &file, err))
		return false;
	if (input_file_format(path) == FORMAT_ARCHIVE)
		return local_files_read_package(local, file, err) &&
		       (!main || choose_main(local, main, err));
	if (!add_file(local, file, err))
		return false;
	if (main)
		*main = file->identity;
	return true;
}

bool local_files_add(struct local_files *local, const char *path, struct identity *main,
		     struct error *err)
{
	return add_source(local, path, main, err) || fail_within(err, "%s", path);
}
