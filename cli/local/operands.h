/* Adds what the command line names to the catalog of local files. */
#pragma once

#include "cli/local/local_files.h"

/* Whether `path` is a folder, a package, an ELF file or a boot image. */
bool local_files_can_add(const char *path);

/*
 * Adds a file, which may be compressed, a folder or a package. `main`, unless it is NULL, gets the
 * file itself; or the only vmlinux in there, or else the only ELF file. A file that was named and
 * has no build id gets a made-up one of zeros and its number.
 */
MUST_CHECK bool local_files_add(struct local_files *local, const char *path, struct identity *main,
				struct error *err);
