/* A catalog of the files on a command line. */
#pragma once

#include "inspector/debug_file.h"

enum {
	FILES_MAX = 8
};

struct given_files {
	struct catalog catalog;
	struct debug_file *items[FILES_MAX];
	size_t count;
};

static inline bool open_given(struct catalog *self, const struct build_id *id, enum role role,
			      struct debug_file **out, struct error *err)
{
	struct given_files *files = (struct given_files *)self;

	for (size_t i = 0; i < files->count; i++) {
		*out = files->items[i];
		if (build_id_equal(id, &(*out)->identity.build_id) &&
		    identity_grade(&(*out)->identity, role))
			return true;
	}
	return fail(err, ERR_NOT_FOUND, "no such file");
}

static inline bool open_no_split(struct catalog *self, const struct split_request *request, int *fd,
				 uint64_t *size, struct error *err)
{
	return fail(err, ERR_NOT_FOUND, "no such file");
}

static inline bool add_file(struct given_files *files, const char *path, struct error *err)
{
	static const struct workspace workspace = {
		.limits = { .member_size = 4096 * MIB, .section_size = 4096 * MIB },
		.scratch.dir = "/tmp",
	};
	struct debug_file *file;
	struct stat status;
	int fd;

	if (!file_open(path, &fd, &status, err) ||
	    !debug_file_new(fd, (uint64_t)status.st_size, &(struct identity){ 0 }, &workspace,
			    &file, err))
		return false;
	identity_read(&file->image, path, &file->identity);
	files->items[files->count++] = file;
	return true;
}

static inline void given_files_fini(struct given_files *files)
{
	while (files->count)
		debug_file_release(files->items[--files->count]);
}
