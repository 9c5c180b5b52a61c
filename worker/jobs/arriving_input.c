#include "worker/jobs/arriving_input.h"

static bool is_known(struct arriving_input *input, struct span needed)
{
	LOCK_SCOPE(&input->lock);

	for (size_t i = 0; i < COUNT_OF(input->known); i++)
		if (input->known[i].start <= needed.start && needed.end <= input->known[i].end)
			return true;
	return false;
}

static bool await_bytes(struct arriving_file *self, struct region needed, uint64_t likely,
			struct error *err)
{
	struct arriving_input *input = (struct arriving_input *)self;
	struct bytes_wanted wanted = { { needed.offset, needed.offset + needed.size }, likely };
	SCOPED(message_fini) struct message answer = MESSAGE_NONE;
	struct span there;

	if (is_known(input, wanted.needed))
		return true;
	if (!channel_ask(input->channel, ASK_BYTES, BYTES_OF(wanted), NO_BYTES, &answer, err) ||
	    !message_head(&answer, &there, sizeof there, err))
		return false;

	LOCK_SCOPE(&input->lock);
	input->known[input->answers++ % COUNT_OF(input->known)] = there;
	return true;
}

void arriving_input_init(struct arriving_input *input, struct channel *channel, int fd)
{
	*input = (struct arriving_input){ { fd, await_bytes }, channel, PTHREAD_MUTEX_INITIALIZER };
	region_expect_arrival(&input->file);
}

void arriving_input_fini(struct arriving_input *input)
{
	region_expect_arrival(NULL);
}
