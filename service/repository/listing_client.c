#include "service/repository/listing_client.h"

bool listing_run(const struct remote *remote, enum listing_input input,
		 const struct listing_choice *choice, struct region file, struct buffer *result,
		 struct error *err)
{
	struct listing_job head = { input, file.size };
	AUTO_BUFFER struct buffer globs = { 0 }, own = { 0 };

	if (choice)
		head.choice = *choice;
	ARRAY_FOREACH(glob, &remote->config->globs)
		buffer_append(&globs, *glob, strlen(*glob) + 1);

	struct job job = { run_listing_job, BYTES_OF(head), buffer_bytes(&globs), file.fd,
			   .result = &own };
	if (!buffer_check(&globs, err) ||
	    !pool_run(remote->workers->lanes[LANE_REPOSITORY], &job, err))
		return false;
	buffer_append(result, own.data, own.size);
	return buffer_check(result, err);
}

bool region_from_bytes(const struct remote *remote, struct bytes bytes, struct region *file,
		       struct error *err)
{
	file->offset = 0;
	file->size = bytes.size;
	return scratch_create(&remote->workers->config.workspace.scratch, &file->fd, err) &&
	       fd_write(file->fd, bytes, err);
}
