/*
 * What we tell an upstream server about a request that we pass on. It is all that leaves: no other
 * header of the client's does, so neither does its token.
 *
 * Each relinfod that a request has been through is named in User-Agent, as in
 * "relinfod/1.0 (via 0123456789abcdef fedcba9876543210)". Unlike Via, that header survives a hop
 * through elfutils' server, so a loop is noticed the first time round.
 */
#pragma once

#include <stdint.h>

/* The headers that go upstream. */
struct relay {
	char user_agent[512];
	char forwarded_for[1024]; /* empty for a question of our own */
	unsigned relinfods;       /* that the request has been through before this one */
};

/* A server's name, which is random. */
struct relay_mark {
	char text[17];
};

enum relay_verdict {
	RELAY_ALLOWED,
	RELAY_LOOP,    /* the request has been here before */
	RELAY_TOO_FAR, /* it has made as many hops as it may */
};

/* Who asks: two of the request's headers, which may be NULL, and its client's address. */
struct relay_source {
	const char *user_agent, *forwarded_for;
	char client[48];
};

struct relay_mark relay_mark_new(void);

enum relay_verdict relay_init(struct relay *relay, const struct relay_source *source,
			      const struct relay_mark *mark, uint64_t hop_limit);
