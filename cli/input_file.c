#include "cli/input_file.h"

#include <fcntl.h>

#include "base/text.h"
#include "elf/module_file.h"

/* Copying into memory that we have already is cheaper than a page fault for each page. */
enum {
	COPIED_SIZE_MAX = 32 << 20
};

struct input_file input_file_in(const struct workspace *workspace)
{
	return (struct input_file){ .workspace = workspace,
				    .spool = spool_in(&workspace->scratch) };
}

void input_file_fini(struct input_file *input)
{
	elf_image_fini(&input->image);
	mapping_fini(&input->mapping);
	spool_fini(&input->spool);
}

bool input_file_is_plain(struct region file)
{
	uint8_t magic[SELFMAG];
	struct error ignored;

	return region_read(file, 0, magic, sizeof magic, &ignored) &&
	       elf_has_magic(BYTES_OF(magic));
}

bool input_file_load(struct input_file *input, const char *path, struct error *err)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;

	elf_image_fini(&input->image);
	mapping_fini(&input->mapping);
	if (!file_open(path, &fd, &status, err))
		return false;

	struct region file = { fd, 0, (uint64_t)status.st_size };
	if (file.size > COPIED_SIZE_MAX && input_file_is_plain(file))
		return mapping_init(&input->mapping, fd, file.size, true, err) &&
		       elf_image_init(&input->image, input->mapping.data, file.size, err);

	struct region_reader in = region_reader_over(file);
	return module_file_load(&in.reader, file.size, true, &input->workspace->limits,
				&input->spool, err) &&
	       elf_image_init(&input->image, input->spool.data, input->spool.size, err);
}

enum file_format input_file_format(const char *path)
{
	AUTO_CLOSE int fd = -1;
	enum file_format format;
	struct error ignored;
	struct stat status;

	if (module_file_is_named_compressed(path))
		return FORMAT_ELF;
	/* Opening a FIFO here would take its writer away. */
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
	    !file_open(path, &fd, &status, &ignored))
		return FORMAT_OTHER;

	struct region file = { fd, 0, (uint64_t)status.st_size };
	if (input_file_is_plain(file))
		return FORMAT_ELF;
	return file_format_of(file, &format, &ignored) ? format : FORMAT_OTHER;
}

bool input_read_all(const char *path, size_t limit, struct buffer *out, struct error *err)
{
	AUTO_CLOSE int fd =
		text_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	char chunk[64 << 10];
	ssize_t got = -1;

	while (fd >= 0 && !out->failed && (got = read(fd, chunk, sizeof chunk)) > 0) {
		buffer_append(out, chunk, (size_t)got);
		if (out->size > limit)
			return fail(err, ERR_LIMIT, "%s is larger than %s", path,
				    text_of_size(limit).text);
	}
	return got < 0 ? fail_errno(err, "cannot read %s", path) : buffer_check(out, err);
}
