#include "server/http/body.h"

#include "base/clock.h"
#include "base/text.h"
#include "server/http/linger.h"

enum {
	/* All bodies together may be as large as this many of the largest. */
	LARGEST_BODIES_MAX = 32,
	/* While they are more than this, each keeps only SPILLED_PART_MAX in memory. */
	IN_MEMORY_MAX = 8 << 20,
	SPILLED_PART_MAX = 128 << 10,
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
	    (*receiver->under_way += part.size) / LARGEST_BODIES_MAX > limit_for(request))
		return fail(err, ERR_BUSY,
			    "the bodies under way are more than %d times --max-body-size",
			    LARGEST_BODIES_MAX);
	request->spills_body |= *receiver->under_way > IN_MEMORY_MAX;
	buffer_append(&request->body, part.data, part.size);
	return buffer_check(&request->body, err);
}

bool body_is_full(const struct request *request)
{
	return request->body_dir ? request->body.size >= MIB
				 : request->spills_body && request->body.size >= SPILLED_PART_MAX;
}

bool body_spill(struct request *request, struct error *err)
{
	const char *dir = request->body_dir ?: store_dir(request->server->service.store);

	if (request->check_spill && !request->check_spill(request, request->body.size, err)) {
		fd_close(&request->body_fd);
		charge_release(&request->body_charge);
		return false;
	}
	if ((request->body_fd < 0 && !file_create_unnamed(dir, &request->body_fd, err)) ||
	    !fd_write(request->body_fd, buffer_bytes(&request->body), err))
		return fail_within(err, "the %s", request->body_dir ? "upload" : "request's body");
	buffer_fini(&request->body);
	return true;
}

bool body_find_spilled(struct request *request, struct region *out, struct error *err)
{
	struct stat file;

	if (request->body_fd < 0)
		return true;
	if (!body_spill(request, err))
		return false;
	if (fstat(request->body_fd, &file) != 0)
		return fail_errno(err, "the request's body");
	*out = (struct region){ request->body_fd, 0, (uint64_t)file.st_size };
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
		*receiver->under_way -= receiver->counted;
}
