#include "cli/input_file.h"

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

bool input_file_load(struct input_file *input, const char *path, struct error *err)
{
	bool may_be_compressed = module_file_suffix_length(path) > 0;
	AUTO_CLOSE int fd = -1;
	struct stat status;

	elf_image_fini(&input->image);
	mapping_fini(&input->mapping);
	if (!file_open(path, &fd, &status, err))
		return false;

	struct region file = { fd, 0, (uint64_t)status.st_size };
	if (file.size > COPIED_SIZE_MAX && !may_be_compressed)
		return mapping_init(&input->mapping, fd, file.size, true, err) &&
		       elf_image_init(&input->image, input->mapping.data, file.size, err);

	struct region_reader in = region_reader_over(file);
	return module_file_load(&in.reader, file.size, may_be_compressed, &input->workspace->limits,
				&input->spool, err) &&
	       elf_image_init(&input->image, input->spool.data, input->spool.size, err);
}

bool input_file_is_recognized(const char *path)
{
	AUTO_CLOSE int fd = -1;
	struct error ignored;
	uint8_t magic[SELFMAG];
	struct stat status;

	/* Opening a FIFO here would take its writer away. */
	return module_file_suffix_length(path) ||
	       (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
		file_open(path, &fd, &status, &ignored) &&
		read(fd, magic, sizeof magic) == sizeof magic && elf_has_magic(BYTES_OF(magic)));
}
