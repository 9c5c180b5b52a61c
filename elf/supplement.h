/*
 * How a file names the supplementary file to which dwz has moved what it shares with others: in
 * GNU's .gnu_debugaltlink, or in .debug_sup (DWARF 5, section 7.3.6).
 */
#pragma once

#include "base/build_id.h"
#include "elf/image.h"

struct supplement_link {
	const char *path; /* in the image; for messages, never to be opened */
	struct build_id id;
};

/* Whether the file has such a link, even a malformed one. */
bool supplement_is_needed(const struct elf_image *image);

/* For a file that needs one. */
MUST_CHECK bool supplement_link_read(const struct elf_image *image, struct supplement_link *link,
				     struct error *err);

/* A DWARF 5 supplement has no build id, and goes by its checksum. False for any other file. */
bool supplement_checksum(const struct elf_image *image, struct build_id *id);
