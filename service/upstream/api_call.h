/*
 * One request to an upstream server's JSON API. Its outcome also teaches us whether the server has
 * that API, and whether it has stalled: keeps us waiting, and then says nothing. Neither kind is
 * asked again until a probe in the background has had a better answer. Thread-safe.
 */
#pragma once

#include "service/upstream/transfer.h"
#include "service/upstream/upstreams.h"
#include "worker/jobs/upstream_json_job.h"

struct api_call {
	const struct upstream_context *upstream;
	struct upstream *server;
	const struct relay *relay;
	const char *target; /* what follows /api/v1 */
	enum upstream_json expected;
	bool is_post;
	bool awaits_fetch; /* the server must fetch a kernel first, so it may take longer */
};

struct api_reply {
	unsigned status;
	cJSON *document; /* owned; from status 400 up, an UPSTREAM_PROBLEM */
};

/* ERR_UNSUPPORTED if the server has no such API; any other error means no answer. It blocks. */
MUST_CHECK bool api_call_run(const struct api_call *call, struct api_reply *reply,
			     struct error *err);

/* Starts a probe if the server has stalled or lacks the API, and one is due. It does not wait. */
void api_probe_if_due(const struct upstream_context *upstream, struct upstream *server);
