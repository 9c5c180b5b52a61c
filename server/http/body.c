#include "server/http/body.h"

#include "base/clock.h"
#include "base/text.h"
#include "server/http/linger.h"

/* All bodies in memory together may be as large as this many of the largest. */
enum {
	LARGEST_BODIES_MAX = 32
};

static uint64_t limit_for(const struct request *request)
{
	const struct options *options = request->server->options;

	return request->body_dir ? options->upload_size : options->body_size;
}

bool body_expect(struct request *request, uint64_t size, struct error *err)
{
	return size <= limit_for(request) ||
	       fail(err, ERR_TOO_LARGE, "the body is larger than --max-%s-size (%s)",
		    request->body_dir ? "upload" : "body", text_of_size(limit_for(request)).text);
}

bool body_take(struct body_receiver *receiver, struct request *request, struct bytes part,
	       struct error *err)
{
	receiver->received += part.size;
	if (!body_expect(request, receiver->received, err))
		return false;
	receiver->counted += request->body_dir ? 0 : part.size;
	if (!request->body_dir &&
	    (*receiver->in_memory += part.size) / LARGEST_BODIES_MAX > limit_for(request))
		return fail(err, ERR_BUSY,
			    "the bodies under way are more than %d times --max-body-size",
			    LARGEST_BODIES_MAX);
	buffer_append(&request->body, part.data, part.size);
	return buffer_check(&request->body, err);
}

bool body_is_full(const struct request *request)
{
	return request->body_dir && request->body.size >= MIB;
}

bool body_spill(struct request *request, struct error *err)
{
	if ((request->body_fd < 0 &&
	     !file_create_unnamed(request->body_dir, &request->body_fd, err)) ||
	    !fd_write(request->body_fd, buffer_bytes(&request->body), err))
		return fail_within(err, "the upload");
	buffer_truncate(&request->body, 0);
	return true;
}

bool body_drop(struct body_receiver *receiver)
{
	if (receiver->drop_until == 0)
		receiver->drop_until = clock_now() + LINGER_SECONDS;
	return clock_now() < receiver->drop_until;
}

void body_receiver_fini(struct body_receiver *receiver)
{
	if (receiver->counted)
		*receiver->in_memory -= receiver->counted;
}
