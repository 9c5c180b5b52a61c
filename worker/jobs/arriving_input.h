/* A job's file whose bytes the server is still getting. pool/file_client.h is the other side. */
#pragma once

#include "worker/arriving_protocol.h"
#include "worker/channel.h"

struct arriving_input {
	struct arriving_file file;
	struct channel *channel;
	pthread_mutex_t lock; /* guards all below */
	struct span known[8];
	size_t answers;
};

/* Until it is finished, which a zeroed one may be, reading a region of `fd` asks for its bytes. */
void arriving_input_init(struct arriving_input *input, struct channel *channel, int fd);
void arriving_input_fini(struct arriving_input *input);
