#include "cli/local/local_file.h"

#include "base/text.h"
#include "cli/input_file.h"
#include "elf/module_file.h"

bool local_file_append(struct local_file_array *files, const char *path, size_t source,
		       struct local_file **out, struct error *err)
{
	AUTO_FREE struct local_file *local = malloc(sizeof *local);
	AUTO_FREE char *copy = strdup(path);
	struct local_file **slot =
		local && copy ? (struct local_file **)array_extend(files, 1) : NULL;

	if (!slot)
		return fail_no_memory(err);
	*local = (struct local_file){ TAKE(copy), .source = source };
	*out = *slot = TAKE(local);
	return true;
}

void local_file_array_fini(struct local_file_array *files)
{
	ARRAY_FOREACH(each, files) {
		local_file_close(*each);
		free((*each)->path);
		free(*each);
	}
	array_fini(files);
}

static bool take_descriptor(struct local_file *local, int fd, uint64_t size,
			    const struct workspace *workspace, struct error *err)
{
	if (!debug_file_new(fd, size, &local->identity, workspace, &local->file, err))
		return false;
	if (local->state != LOCAL_IDENTIFIED)
		identity_read(&local->file->image, local->path, &local->identity);
	local->file->identity = local->identity;
	local->state = LOCAL_IDENTIFIED;
	return true;
}

bool local_file_adopt(struct local_file *local, struct spool *contents,
		      const struct workspace *workspace, struct error *err)
{
	struct region file;

	return spool_take_file(contents, &file, err) &&
	       take_descriptor(local, file.fd, file.size, workspace, err);
}

enum local_state local_file_state_of(const char *path)
{
	enum file_format format = input_file_format(path);
	AUTO_CLOSE int fd = -1;
	struct error ignored;
	struct stat status;

	if (format == FORMAT_ARCHIVE)
		return LOCAL_PACKAGE;
	if (format != FORMAT_ELF && format != FORMAT_BOOT_IMAGE)
		return LOCAL_IGNORED;
	if (!file_open(path, &fd, &status, &ignored))
		return LOCAL_PACKED;

	struct region file = { fd, 0, (uint64_t)status.st_size };
	return input_file_is_plain(file) ? LOCAL_UNSEEN : LOCAL_PACKED;
}

bool local_file_open(struct local_file *local, const struct workspace *workspace, struct error *err)
{
	SCOPED(spool_fini) struct spool plain = spool_in(&workspace->scratch);
	AUTO_CLOSE int fd = -1;
	struct stat status;

	if (!file_open(local->path, &fd, &status, err))
		return false;

	struct region file = { fd, 0, (uint64_t)status.st_size };
	if (input_file_is_plain(file))
		return take_descriptor(local, TAKE_FD(fd), file.size, workspace, err);

	struct region_reader in = region_reader_over(file);
	return module_file_load(&in.reader, file.size, true, &workspace->limits, &plain, err) &&
	       local_file_adopt(local, &plain, workspace, err);
}

void local_file_close(struct local_file *local)
{
	debug_file_release(TAKE(local->file));
}

struct file_stem local_file_stem(const char *path)
{
	const char *name = text_base_name(path), *ending = strstr(name, ".ko");
	struct file_stem stem;

	if (text_starts_with(name, "vmlinu") && !ending)
		name = "vmlinux";
	text_copy(stem.text, sizeof stem.text, name, ending ? (size_t)(ending - name) : SIZE_MAX);
	for (char *dash = stem.text; (dash = strchr(dash, '-'));)
		*dash = '_';
	return stem;
}
