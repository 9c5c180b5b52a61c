/*
 * Talks to a relinfod. A request that is told to come back later is repeated, and a terminal shows
 * how far the server is meanwhile. A refusal becomes the error that the server had, so its kind and
 * message are those of the same question on local files. Any other fault names the server.
 */
#pragma once

#include "cli/answer.h"
#include "inspector/derived_file.h"

/* The flags that client_init() looks at, and --server. */
#define CLIENT_FLAGS                                                                               \
	{ "server", 0, "URL", "ask this relinfod" },                                               \
		{ "token", 0, "TOKEN", "its token; other users can see a command line" },          \
		{ "token-file", 0, "FILE", "read the token from here, or set RELINFO_TOKEN" },     \
		{ "wait", 0, "SECONDS", "for a busy server that makes no progress (600)" }

/* A zeroed struct has no server. */
struct client {
	struct buffer url;   /* without a final slash; empty if there is no server */
	struct buffer shown; /* the same, without a password */
	struct buffer private_headers;
	uint64_t wait_seconds, silence_seconds;
};

/* Sends nothing yet. Call client_fini() whether or not this succeeds. */
MUST_CHECK bool client_init(struct client *client, const char *url, const struct invocation *call,
			    struct error *err);
void client_fini(struct client *client);

/*
 * In both, each {name} of `route` is filled from `parameters`, an object of strings or NULL, whose
 * other members make the query.
 */

/* Asks a route under /api/v1, by POST unless `body` is NULL. Only format=c is answered in text. */
MUST_CHECK bool client_ask(const struct client *client, const char *route, const cJSON *parameters,
			   const struct bytes *body, struct answer *answer, struct error *err);

/* A plain GET of any route, such as "/buildid/{build_id}/debuginfo". `label` is for the bar. */
MUST_CHECK bool client_download(const struct client *client, const char *route,
				const cJSON *parameters, const char *label, struct writer *out,
				struct error *err);

/* The same, for a derived file. It fails unless the answer says what that was made from. */
MUST_CHECK bool client_download_noted(const struct client *client, const char *route,
				      const cJSON *parameters, const char *label,
				      struct writer *out, struct derived_note *note,
				      struct error *err);

/* Fails unless the server answers as a relinfod does. */
MUST_CHECK bool client_check(const struct client *client, struct error *err);

/* Fails unless the answer has one of the members `keys`, as every true one of its route does. */
MUST_CHECK bool client_expect(const struct client *client, const struct answer *answer,
			      const char *keys, struct error *err);
