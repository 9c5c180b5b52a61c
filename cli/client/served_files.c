#include "cli/client/served_files.h"

#include "base/text.h"
#include "inspector/debug_file.h"

static cJSON *parameters_for(const struct build_id *id)
{
	cJSON *parameters = cJSON_CreateObject();

	json_add_build_id(parameters, "build_id", id);
	return parameters;
}

static bool read_identity(const struct client *client, const cJSON *summary,
			  struct identity *identity, struct error *err)
{
	TEXT_SET(identity->name, json_get_text(summary, "name") ?: "");
	TEXT_SET(identity->release, json_get_text(summary, "release") ?: "");
	TEXT_SET(identity->arch.text, json_get_text(summary, "arch") ?: "");
	for (enum file_kind kind = 0; kind < KIND_COUNT; kind++)
		if (text_equal(json_get_text(summary, "kind") ?: "", file_kind_name(kind)))
			identity->kind = (uint8_t)kind;
	return build_id_parse(json_get_text(summary, "build_id") ?: "", &identity->build_id, err) ||
	       fail(err, ERR_UNSUPPORTED, "%s describes a file without its build id",
		    buffer_text(&client->shown));
}

bool served_files_summary(const struct client *client, const struct build_id *id,
			  struct answer *summary, struct error *err)
{
	AUTO_JSON cJSON *parameters = parameters_for(id);
	struct identity identity;

	return client_ask(client, "/buildid/{build_id}", parameters, NULL, summary, err) &&
	       read_identity(client, summary->json, &identity, err);
}

bool served_files_find(const struct client *client, const struct file_filter *filter,
		       struct identity_array *identities, struct error *err)
{
	AUTO_JSON cJSON *parameters = cJSON_CreateObject();
	SCOPED(answer_fini) struct answer list = { 0 };
	AUTO_BUFFER struct buffer kinds = { 0 };
	const cJSON *item;

	for (enum file_kind kind = 0; kind < KIND_COUNT; kind++)
		if (filter->kinds & 1U << kind)
			buffer_printf(&kinds, "%s%s", kinds.size ? "," : "", file_kind_name(kind));
	json_add_text(parameters, "kind", buffer_text(&kinds));
	json_add_text(parameters, "name", filter->name);
	json_add_text(parameters, "release", filter->release);
	json_add_text(parameters, "arch", filter->arch);
	if (!*filter->release)
		json_add_build_id(parameters, "kernel", &filter->near);
	if (!client_ask(client, "/files", parameters, NULL, &list, err) ||
	    !client_expect(client, &list, "items", err))
		return false;
	cJSON_ArrayForEach(item, json_get(list.json, "items")) {
		struct identity identity = { 0 };

		if (!read_identity(client, item, &identity, err))
			return false;
		array_push(identities, identity);
	}
	return array_check(identities, err);
}

bool served_files_open(const struct client *client, const struct build_id *id, enum role role,
		       const struct workspace *workspace, struct debug_file **out,
		       struct error *err)
{
	AUTO(debug_file_release) struct debug_file *file = NULL;
	AUTO_JSON cJSON *parameters = parameters_for(id);
	SCOPED(answer_fini) struct answer summary = { 0 };
	AUTO_CLOSE int fd = -1;

	if (!served_files_summary(client, id, &summary, err) ||
	    !scratch_create(&workspace->scratch, &fd, err))
		return false;

	const char *name = json_get_text(summary.json, "name") ?: "";
	struct fd_writer writer = fd_writer_to(fd);
	json_add_text(parameters, "role", role_name(role));
	if (!client_download(client, "/buildid/{build_id}/{role}", parameters, name, &writer.writer,
			     err))
		return false;

	uint64_t size = (uint64_t)lseek(fd, 0, SEEK_END);
	if (!debug_file_new(TAKE_FD(fd), size, &(struct identity){ 0 }, workspace, &file, err))
		return fail_within(err, "%s from %s", name, buffer_text(&client->shown));
	identity_read(&file->image, name, &file->identity);
	if (!build_id_equal(id, &file->identity.build_id))
		return fail(err, ERR_BAD_INPUT, "%s sent another file for build id %s",
			    buffer_text(&client->shown), build_id_format(id).text);
	/* The server knows more than a file that was split from its code does. */
	if (!read_identity(client, summary.json, &file->identity, err))
		return false;
	*out = TAKE(file);
	return true;
}

bool served_files_read_source(const struct client *client, const struct build_id *id,
			      const char *path, struct buffer *out, struct error *err)
{
	AUTO_JSON cJSON *parameters = parameters_for(id);
	struct buffer_writer writer = buffer_writer_to(out);

	json_add_text(parameters, "path", path);
	return client_download(client, "/buildid/{build_id}/source/{path}", parameters,
			       text_base_name(path), &writer.writer, err);
}
