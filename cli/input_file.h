/* An ELF file from the command line, which may be compressed or in a boot image, as a private,
 * writable image. */
#pragma once

#include "base/spool.h"
#include "base/workspace.h"
#include "elf/image.h"
#include "inspector/file_format.h"

/* Load one file after another into the same struct: that reuses its memory. */
struct input_file {
	struct elf_image image;
	const struct workspace *workspace; /* borrowed */
	struct spool spool;
	struct mapping mapping;
};

struct input_file input_file_in(const struct workspace *workspace);
void input_file_fini(struct input_file *input);

/* Replaces `image` with that of the file at `path`, which errors do not name. */
MUST_CHECK bool input_file_load(struct input_file *input, const char *path, struct error *err);

/* What is named like a compressed module counts as ELF. Only a regular file is opened. */
enum file_format input_file_format(const char *path);

/* Whether it is an ELF file as it lies. */
bool input_file_is_plain(struct region file);

/* Appends any file as it is, a pipe too; or standard input for "-". */
MUST_CHECK bool input_read_all(const char *path, size_t limit, struct buffer *out,
			       struct error *err);
