#include "cli/local_query.h"

#include <fcntl.h>

#include "base/text.h"
#include "cli/fields.h"
#include "cli/input_file.h"
#include "cli/split_search.h"
#include "elf/module_file.h"
#include "inspector/split/contents.h"

static bool open_local(struct catalog *self, const struct build_id *id, enum role role,
		       struct debug_file **out, struct error *err)
{
	const struct local_query *local = (struct local_query *)self;

	*out = NULL;
	ARRAY_FOREACH(each, &local->files) {
		struct debug_file *file = *each;

		if (build_id_equal(id, &file->identity.build_id) &&
		    identity_grade(&file->identity, role) >
			    (*out ? identity_grade(&(*out)->identity, role) : 0))
			*out = file;
	}
	return *out || fail(err, ERR_NOT_FOUND, "no %s for build id %s was given", role_name(role),
			    build_id_format(id).text);
}

static bool find_local(struct catalog *self, const struct file_filter *filter,
		       struct identity_array *identities, struct error *err)
{
	const struct local_query *local = (struct local_query *)self;

	ARRAY_FOREACH(each, &local->files) {
		const struct identity *identity = &(*each)->identity;
		bool listed = false;

		for (size_t j = 0; j < identities->count; j++)
			listed |=
				build_id_equal(&identity->build_id, &identities->items[j].build_id);
		if (!listed && file_filter_matches(filter, identity))
			array_push(identities, *identity);
	}
	return array_check(identities, err);
}

static bool open_split_local(struct catalog *self, const struct split_request *request, int *fd,
			     uint64_t *size, struct error *err)
{
	const struct local_query *local = (struct local_query *)self;
	struct error cause;

	error_set(err, ERR_NOT_FOUND, "no file has that DWO id");
	/* A stripped file and its debuginfo may lie in different folders. */
	for (size_t i = 0; i < local->files.count; i++) {
		if (!build_id_equal(request->near, &local->files.items[i]->identity.build_id))
			continue;
		if (split_search(request, &local->split_paths, local->paths.items[i],
				 &local->call->workspace, fd, size, &cause))
			return true;
		if (err->kind == ERR_NOT_FOUND)
			*err = cause;
	}
	return false;
}

bool local_query_init(struct local_query *local, const struct invocation *call, struct error *err)
{
	const char *path;

	*local = (struct local_query){ { open_local, find_local, open_split_local },
				       call,
				       .parameters = cJSON_CreateObject() };
	for (size_t i = 0; (path = invocation_flag(call, "with", i)); i++)
		if (!local_query_open(local, path, NULL, NULL, err))
			return false;
	return true;
}

void local_query_fini(struct local_query *local)
{
	ARRAY_FOREACH(each, &local->files)
		debug_file_release(*each);
	array_fini(&local->files);
	array_fini(&local->paths);
	array_fini(&local->split_paths);
	buffer_fini(&local->body);
	cJSON_Delete(local->parameters);
}

/* Replaces a compressed file or a boot image with an unnamed file of what it holds. */
static bool unpack(const struct workspace *workspace, struct region *file, int *fd,
		   struct error *err)
{
	SCOPED(spool_fini) struct spool plain = spool_in(&workspace->scratch);
	struct region_reader in = region_reader_over(*file);

	if (!module_file_load(&in.reader, file->size, true, &workspace->limits, &plain, err) ||
	    !spool_take_file(&plain, file, err))
		return false;
	fd_close(fd);
	*fd = file->fd;
	return true;
}

static bool open_file(const struct workspace *workspace, const char *path, struct debug_file **out,
		      struct error *err)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;

	if (!file_open(path, &fd, &status, err))
		return false;

	struct region file = { fd, 0, (uint64_t)status.st_size };
	if ((!input_file_is_plain(file) && !unpack(workspace, &file, &fd, err)) ||
	    !debug_file_new(TAKE_FD(fd), file.size, &(struct identity){ 0 }, workspace, out, err))
		return false;
	identity_read(&(*out)->image, path, &(*out)->identity);
	return true;
}

bool local_query_open(struct local_query *local, const char *path, const char *name,
		      struct debug_file **out, struct error *err)
{
	AUTO(debug_file_release) struct debug_file *file = NULL;

	if (!open_file(&local->call->workspace, path, &file, err))
		return fail_within(err, "%s", path);

	struct build_id *id = &file->identity.build_id;
	if (!id->size) {
		id->size = 8;
		store_uint(id->data, id->size, true, local->files.count);
	}
	if (name)
		json_add_build_id(local->parameters, name, id);
	if (out)
		*out = file;
	if (!array_add(&local->paths, err, path) ||
	    (split_contents_detect(&file->image) && !array_add(&local->split_paths, err, path)))
		return false;

	struct debug_file **slot = (struct debug_file **)array_extend(&local->files, 1);
	if (!slot)
		return fail_no_memory(err);
	*slot = TAKE(file);
	return true;
}

void local_query_pass_flag(struct local_query *local, const char *name)
{
	const char *value = invocation_flag(local->call, name, 0);

	if (value)
		cJSON_AddStringToObject(local->parameters, name, value);
}

bool local_query_read_body(struct local_query *local, const char *path, struct error *err)
{
	AUTO_CLOSE int fd =
		text_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	char chunk[64 << 10];
	ssize_t got = -1;

	while (fd >= 0 && !local->body.failed && (got = read(fd, chunk, sizeof chunk)) > 0)
		buffer_append(&local->body, chunk, (size_t)got);
	return got < 0 ? fail_errno(err, "cannot read %s", path) : buffer_check(&local->body, err);
}

bool local_query_print(struct local_query *local, query_handler *handler, answer_printer *printer,
		       struct error *err)
{
	AUTO_JSON cJSON *answer = cJSON_CreateObject();
	struct query query = { &local->catalog, &local->call->workspace, local->parameters,
			       buffer_bytes(&local->body), answer };
	bool done = handler(&query, err);
	AUTO_BUFFER struct buffer out = query.text;

	if (!done || (!out.size && !json_print(answer, &out, err)))
		return false;
	if (!query.text.size && !invocation_flag(local->call, "json", 0)) {
		/* The printer gets what a client would: real numbers and valid UTF-8. */
		AUTO_JSON cJSON *parsed = NULL;

		if (!json_parse(buffer_bytes(&out), &parsed, err))
			return false;
		buffer_truncate(&out, 0);
		printer(parsed, &out);
		print_field(parsed, "warning: ", "warning", "\n", &out);
	}
	return buffer_check(&out, err) && fd_write(STDOUT_FILENO, buffer_bytes(&out), err);
}
