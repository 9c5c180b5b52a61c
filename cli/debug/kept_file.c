#include "cli/debug/kept_file.h"

static bool identify(int fd, const char *name, struct identity *identity, struct error *err)
{
	SCOPED(mapping_fini) struct mapping mapped = { 0 };
	SCOPED(elf_image_fini) struct elf_image image = { 0 };

	if (!mapping_init(&mapped, fd, (uint64_t)lseek(fd, 0, SEEK_END), false, err) ||
	    !elf_image_init(&image, mapped.data, mapped.size, err))
		return false;
	identity_read(&image, name, identity);
	return true;
}

bool kept_file_identify(const char *path, struct identity *identity)
{
	AUTO_CLOSE int fd = -1;
	struct error ignored;
	struct stat status;

	return file_open(path, &fd, &status, &ignored) && identify(fd, path, identity, &ignored);
}

bool kept_file_serves(const struct identity *identity, const struct build_id *id)
{
	return build_id_equal(&identity->build_id, id) &&
	       (identity->relocatable || identity->kind == KIND_KERNEL);
}

bool kept_file_download(const struct client *client, const struct build_id *id, const char *label,
			const char *path, struct identity *identity, struct error *err)
{
	AUTO_JSON cJSON *parameters = cJSON_CreateObject();
	AUTO_CLOSE int fd = -1;

	if (!file_create_unnamed(path_parent(path).text, &fd, err))
		return false;

	struct fd_writer out = fd_writer_to(fd);
	json_add_build_id(parameters, "build_id", id);
	if (!client_download(client, "/portable/buildid/{build_id}/debuginfo", parameters, label,
			     &out.writer, err))
		return false;
	if (!identify(fd, path, identity, err))
		return fail_within(err, "%s sent a damaged file", buffer_text(&client->shown));
	if (!kept_file_serves(identity, id))
		return fail(err, ERR_BAD_INPUT, "%s sent another file for build id %s",
			    buffer_text(&client->shown), build_id_format(id).text);
	return file_publish(fd, path, FILE_REPLACE, err);
}
