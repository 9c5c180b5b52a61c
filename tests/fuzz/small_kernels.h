/*
 * For targets whose input is a question. They ask it of the kernels and modules that
 * small_kernels.py builds, in the folder "kernels" beside the fuzzer's program.
 */
#pragma once

#include <errno.h>
#include <glob.h>

#include "inspector/query.h"
#include "tests/fuzz/fuzz.h"

struct small_kernels {
	struct catalog catalog;
	struct debug_file *files[16];
	size_t count;
};

static inline bool small_kernels_open(struct catalog *self, const struct build_id *id,
				      enum role role, struct debug_file **out, struct error *err)
{
	const struct small_kernels *files = (struct small_kernels *)self;

	for (size_t i = 0; i < files->count; i++) {
		*out = files->files[i];
		if (build_id_equal(id, &(*out)->identity.build_id))
			return true;
	}
	return fail(err, ERR_NOT_FOUND, "no such file");
}

static inline bool small_kernels_find(struct catalog *self, const struct file_filter *filter,
				      struct identity_array *identities, struct error *err)
{
	const struct small_kernels *files = (struct small_kernels *)self;

	for (size_t i = 0; i < files->count; i++)
		if (file_filter_matches(filter, &files->files[i]->identity))
			array_push(identities, files->files[i]->identity);
	return array_check(identities, err);
}

static inline bool small_kernels_open_split(struct catalog *self,
					    const struct split_request *request, int *fd,
					    uint64_t *size, struct error *err)
{
	return fail(err, ERR_NOT_FOUND, "no such file");
}

static inline void small_kernels_load(struct small_kernels *files)
{
	struct path pattern;
	struct stat status;
	struct error err;
	glob_t found;
	int fd;

	if (!path_format(&pattern, &err, "%s/kernels/*",
			 path_parent(program_invocation_name).text) ||
	    glob(pattern.text, 0, NULL, &found) != 0 || found.gl_pathc > COUNT_OF(files->files))
		abort();
	for (; files->count < found.gl_pathc; files->count++) {
		const char *path = found.gl_pathv[files->count];
		struct debug_file **file = &files->files[files->count];

		if (!file_open(path, &fd, &status, &err) ||
		    !debug_file_new(fd, (uint64_t)status.st_size, &(struct identity){ 0 },
				    &fuzz_workspace, file, &err))
			abort();
		identity_read(&(*file)->image, path, &(*file)->identity);
	}
	globfree(&found);
}

/* `parameters` may be NULL. Only the question may be at fault. */
static inline void small_kernels_ask(query_handler *handler, const cJSON *parameters,
				     struct bytes text)
{
	static struct small_kernels files = { { small_kernels_open, small_kernels_find,
						small_kernels_open_split } };
	AUTO_JSON cJSON *answer = cJSON_CreateObject();
	AUTO_BUFFER struct buffer body = { 0 };
	AUTO_BUFFER struct buffer printed = { 0 };
	struct error err;

	if (!files.count)
		small_kernels_load(&files);
	buffer_append(&body, text.data, text.size);

	struct query query = { &files.catalog, &fuzz_workspace, parameters, buffer_bytes(&body),
			       answer };
	if (handler(&query, &err) ? !json_print(answer, &printed, &err)
				  : err.kind != ERR_BAD_REQUEST && err.kind != ERR_TOO_LARGE &&
					    err.kind != ERR_NOT_FOUND)
		abort();
}
