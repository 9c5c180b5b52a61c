/* One HTTP request and its reply, through any redirects. It knows nothing of the API. */
#pragma once

#include "base/stream.h"
#include "inspector/derived_file.h"

struct exchange {
	const char *url;
	const char *private_headers; /* lines, for the URL's own scheme, host and port alone */
	const struct bytes *post;    /* NULL for a GET */
	struct writer *file;         /* takes the body of a success, unless it is NULL */
	uint64_t size_limit;
	double silence_limit; /* seconds without a byte; 0 for no limit */
	/* Called at least once a second, with how much of a success has come. It may be NULL. */
	void (*tick)(void *context, uint64_t received, uint64_t expected);
	void *context;
};

/* A zeroed struct is empty. */
struct reply {
	unsigned status;
	char type[64];      /* Content-Type, without its parameters */
	bool asks_to_retry; /* after `retry_after` seconds */
	uint64_t retry_after;
	bool was_redirected;
	struct derived_note note; /* from X-Relinfod-Source, -Base and -Warning */
	struct buffer body;
};

void reply_fini(struct reply *reply);

/* Replaces `reply`. Any status counts as success. */
MUST_CHECK bool exchange_run(const struct exchange *exchange, struct reply *reply,
			     struct error *err);
