#include "cli/debug/tool_files.h"

#include <ctype.h>
#include <fcntl.h>

#include "cli/debug/kept_file.h"
#include "cli/input_file.h"
#include "relocator/view.h"

bool tool_word_is_plain(const char *word)
{
	for (const char *at = word; *at; at++)
		if (!isalnum((uint8_t)*at) && !strchr("/._+-", *at))
			return false;
	return *word && *word != '-' && *word != '+';
}

bool tool_path_of_fd(int fd, struct path *out, struct error *err)
{
	int inherited = fcntl(fd, F_DUPFD, STDERR_FILENO + 1);

	return inherited >= 0 ? path_format(out, err, "/proc/self/fd/%d", inherited)
			      : fail_errno(err, "cannot keep another file open");
}

bool tool_path_of_file(const char *path, struct path *out, struct error *err)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;

	if (realpath(path, out->text) && tool_word_is_plain(out->text))
		return true;
	return file_open(path, &fd, &status, err) ? tool_path_of_fd(fd, out, err)
						  : fail_within(err, "%s", path);
}

/* As debuginfod-client-config(7) has it. */
static bool find_cache(struct path *root, struct error *err)
{
	const char *given = getenv("DEBUGINFOD_CACHE_PATH") ?: "", *home = getenv("HOME") ?: "",
		   *caches = getenv("XDG_CACHE_HOME") ?: "";

	if (*given)
		return path_format(root, err, "%s", given);
	if (*home && path_format(root, err, "%s/.debuginfod_client_cache", home) &&
	    access(root->text, F_OK) == 0)
		return true;
	if (*caches)
		return path_format(root, err, "%s/debuginfod_client", caches);
	return *home ? path_format(root, err, "%s/.cache/debuginfod_client", home)
		     : fail(err, ERR_IO, "there is no cache: set HOME or DEBUGINFOD_CACHE_PATH");
}

bool tool_files_cache_path(const struct build_id *id, struct path *out, struct error *err)
{
	struct path root;

	return find_cache(&root, err) &&
	       path_format(out, err, "%s/%s/debuginfo", root.text, build_id_format(id).text);
}

/* What needed a token is not for other users. */
static bool make_cache(struct error *err)
{
	struct path root;

	if (!find_cache(&root, err) || !file_make_dirs(path_parent(root.text).text, err))
		return false;
	mkdir(root.text, 0700);
	return true;
}

/* gdb misplaces a module whose sections have addresses, as those of Linux 6.12 and arm64 do. */
static bool needs_portable_view(const struct elf_image *image)
{
	for (uint32_t i = 0; image->type == ET_REL && i < image->section_count; i++)
		if (image->sections[i].address)
			return true;
	return false;
}

static bool offer(const char *path, const struct workspace *workspace, struct path *out,
		  struct error *err)
{
	SCOPED(input_file_fini) struct input_file file = input_file_in(workspace);
	struct relocation_report report = { 0 };
	AUTO_CLOSE int view = -1;

	if (!input_file_load(&file, path, err))
		return fail_within(err, "%s", path);
	if (!needs_portable_view(&file.image))
		return tool_path_of_file(path, out, err);
	if (!scratch_create(&workspace->scratch, &view, err))
		return false;

	struct fd_writer writer = fd_writer_to(view);
	return view_write(&file.image, VIEW_PORTABLE, NULL, workspace, &writer.writer, &report,
			  err) &&
	       tool_path_of_fd(view, out, err);
}

/* One that is compressed, or in a package, is copied. */
static bool offer_local(const struct local_files *local, const struct debug_file *file,
			struct path *out, struct error *err)
{
	const char *own = local_files_path_of(local, file);
	AUTO_CLOSE int fd = -1, copy = -1;
	struct error ignored;
	struct stat status;
	struct path path;

	if (own && file_open(own, &fd, &status, &ignored) &&
	    input_file_is_plain((struct region){ fd, 0, (uint64_t)status.st_size }))
		return offer(own, local->workspace, out, err);
	return scratch_create(&local->workspace->scratch, &copy, err) &&
	       fd_write(copy, BYTES(file->image.data, file->image.size), err) &&
	       path_format(&path, err, "/proc/self/fd/%d", copy) &&
	       offer(path.text, local->workspace, out, err);
}

/*
 * The cache is by build id alone, and other programs fill it from other servers. So what is there
 * may be stripped, linked, or the empty file that stands for a miss.
 */
static bool get_cached(struct question *question, const struct build_id *id, const char *name,
		       struct path *path, struct error *err)
{
	const struct client *client;
	struct identity file;

	if (!tool_files_cache_path(id, path, err))
		return false;
	if (kept_file_identify(path->text, &file) && kept_file_serves(&file, id) &&
	    file.debug_grade == DEBUG_FULL)
		return true;
	if (!question_server(question, &client, err))
		return err->kind == ERR_BAD_REQUEST
			       ? fail(err, ERR_NOT_FOUND, "no file was given for it, and no server")
			       : false;
	return make_cache(err) && kept_file_download(client, id, name, path->text, &file, err) &&
	       (file.debug_grade == DEBUG_FULL ||
		fail(err, ERR_NOT_FOUND, "the server's file has no DWARF"));
}

bool tool_files_get(struct question *question, struct local_files *local, const struct build_id *id,
		    const char *name, struct path *out, struct error *err)
{
	struct debug_file *file;
	struct path path;

	if (local->catalog.open(&local->catalog, id, ROLE_DEBUGINFO, &file, err) &&
	    kept_file_serves(&file->identity, id) && file->identity.debug_grade == DEBUG_FULL)
		return offer_local(local, file, out, err);
	return get_cached(question, id, name, &path, err) &&
	       offer(path.text, local->workspace, out, err);
}
