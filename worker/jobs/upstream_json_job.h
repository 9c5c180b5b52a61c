/* The job that reads an answer of another relinfod's JSON API. */
#pragma once

#include "base/json.h"
#include "worker/jobs/worker.h"

enum upstream_json {
	UPSTREAM_KERNELS,
	UPSTREAM_FILES,
	UPSTREAM_HITS,
	UPSTREAM_SUMMARY, /* of which only `kernel` is kept */
	UPSTREAM_PROBLEM,
	UPSTREAM_JSON_COUNT,
};

struct upstream_json_job {
	uint64_t kind; /* enum upstream_json */
	uint64_t size;
};

/* The descriptor is the answer, and the result is what upstream_json_read() makes of it. */
job_handler run_upstream_json_job;

/*
 * Makes a copy with only the fields that our own OpenAPI document has, each of the type that it
 * gives, and no text longer than we would write. Anything else is ERR_BAD_INPUT.
 */
MUST_CHECK bool upstream_json_read(enum upstream_json kind, struct bytes text, cJSON **out,
				   struct error *err);
