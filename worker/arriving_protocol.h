/* How a worker asks for the bytes of a file that the server is still getting. */
#pragma once

#include "worker/protocol.h"

enum {
	ASK_BYTES = FIRST_JOB_MESSAGE, /* a struct bytes_wanted; the answer is a struct span */
};

/* The bytes from `start` up to `end`. */
struct span {
	uint64_t start, end;
};

/* The answer comes once they are there, and may name more. */
struct bytes_wanted {
	struct span needed;
	uint64_t likely; /* bytes from its start that will be read */
};
