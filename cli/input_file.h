/* An ELF file or compressed module from the command line, as a private, writable image. */
#pragma once

#include "base/spool.h"
#include "base/workspace.h"
#include "elf/image.h"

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

/* Whether `path` is named like a compressed module, or is a regular file that starts as ELF. */
bool input_file_is_recognized(const char *path);
