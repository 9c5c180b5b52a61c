/*
 * The catalog of the files, folders and packages on the command line. A folder is only listed at
 * first. A look-up then reads the files whose names fit; if that finds nothing, the headers of the
 * plain files; then packages; and last, for a build id, the compressed files.
 */
#pragma once

#include "cli/local/local_file.h"

/* A zeroed struct may be finished. */
struct local_files {
	struct catalog catalog;
	const struct workspace *workspace;
	/* Text that names what will be looked up, such as a log. It may be NULL. */
	const struct buffer *hint;
	bool hint_is_complete; /* so no compressed file is unpacked unless the hint names it */

	/* The rest is private to this folder. */
	struct local_file_array files;
	struct string_array split_paths; /* of the files that were named and hold split units */
	size_t sources;
};

struct local_files local_files_in(const struct workspace *workspace);
void local_files_fini(struct local_files *local);

static inline bool local_files_given(const struct local_files *local)
{
	return local->sources;
}

/* Adds the members of one of its files. A failure leaves them ignored. */
MUST_CHECK bool local_files_read_package(struct local_files *local, struct local_file *package,
					 struct error *err);

/* As the catalog's `find`, in the folder or package that was added last. No `kinds` means any. */
MUST_CHECK bool local_files_find_in_last(struct local_files *local, uint32_t kinds,
					 struct identity_array *identities, struct error *err);

/* Takes over a file from elsewhere. */
MUST_CHECK bool local_files_keep(struct local_files *local, struct debug_file *file,
				 struct error *err);

/* The path on disk of a file that the catalog gave; NULL if it came from a package or elsewhere. */
const char *local_files_path_of(const struct local_files *local, const struct debug_file *file);

/*
 * As the catalog's `find`, but it reads all that could match, and not only until something does.
 * Each build id has the grade of its best debuginfo.
 */
MUST_CHECK bool local_files_find_all(struct local_files *local, const struct file_filter *filter,
				     struct identity_array *identities, struct error *err);

/* After that: opens each match that has DWARF, and leaves open those that `keeps` wants. */
MUST_CHECK bool local_files_sift(struct local_files *local, const struct file_filter *filter,
				 local_file_test *keeps, void *context, struct error *err);
