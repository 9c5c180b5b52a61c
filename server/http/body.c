#include "server/http/body.h"

#include "base/text.h"

/* All bodies in memory together may be as large as this many of the largest. */
enum {
	LARGEST_BODIES_MAX = 32
};

static uint64_t limit_for(const struct request *request)
{
	const struct options *options = request->server->options;

	return request->body_fd >= 0 ? options->upload_size : options->body_size;
}

bool body_expect(struct request *request, uint64_t size, struct error *err)
{
	return size <= limit_for(request) ||
	       fail(err, ERR_TOO_LARGE, "the body is larger than --max-%s-size (%s)",
		    request->body_fd >= 0 ? "upload" : "body",
		    text_of_size(limit_for(request)).text);
}

bool body_take(struct body_receiver *receiver, struct request *request, struct bytes part,
	       struct error *err)
{
	receiver->received += part.size;
	if (!body_expect(request, receiver->received, err))
		return false;
	if (request->body_fd >= 0)
		return fd_write(request->body_fd, part, err) || fail_within(err, "the upload");

	receiver->counted += part.size;
	if ((*receiver->in_memory += part.size) / LARGEST_BODIES_MAX > limit_for(request))
		return fail(err, ERR_BUSY,
			    "the bodies under way are more than %d times --max-body-size",
			    LARGEST_BODIES_MAX);
	buffer_append(&request->body, part.data, part.size);
	return buffer_check(&request->body, err);
}

bool body_drop(struct body_receiver *receiver, const struct request *request, size_t size)
{
	receiver->received += size;
	return receiver->received <= limit_for(request) + UNWANTED_BODY_MAX;
}

void body_receiver_fini(struct body_receiver *receiver)
{
	if (receiver->counted)
		*receiver->in_memory -= receiver->counted;
}
