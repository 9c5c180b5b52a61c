/* The file names in the header of a line table (DWARF 5, section 6.2.4). */
#pragma once

#include "base/buffer.h"
#include "inspector/dwarf/unit_header.h"

DEFINE_ARRAY(path_entry);

/* A zeroed struct is empty. */
struct line_files {
	struct path_entry_array directories, files;
	const char *unit_directory;
	bool zero_is_unit_directory;
};

/* `c` is at the directories, in a header of this encoding. */
MUST_CHECK bool line_files_init(struct line_files *files, struct cursor *c,
				const struct encoding *encoding, const struct unit_header *unit,
				struct error *err);
void line_files_fini(struct line_files *files);

/* The 16 bytes of its checksum, in the section; or NULL. */
const uint8_t *line_files_md5(const struct line_files *files, uint64_t index);

/* The full path, which `files` owns, as the compiler spelled it; NULL if there is no such file. */
MUST_CHECK bool line_files_path(struct line_files *files, uint64_t index, const char **path,
				struct error *err);

/*
 * Appends the path as libdw spells it, where a relative directory stays relative. False if there is
 * no such file.
 */
bool line_files_append_short_path(const struct line_files *files, uint64_t index,
				  struct buffer *path);
