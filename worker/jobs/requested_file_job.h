/* The job that makes a derived file which a request waits for. */
#pragma once

#include "worker/jobs/derived_formats.h"
#include "worker/jobs/remote_catalog.h"

struct requested_file_job {
	uint32_t kind;   /* an enum derived_kind whose row has `make_file` */
	uint8_t is_base; /* so it has no base of its own */
	uint8_t no_indexes;
	struct build_id id, kernel; /* as in struct derived_request */
};

enum {
	/* A kernel's struct build_id. The answer is a struct base_answer, and a descriptor. */
	ASK_BASE = AFTER_CATALOG_MESSAGES,
};

struct base_answer {
	uint64_t size; /* of the contents, which the descriptor's file starts with */
	struct derived_note note;
};

/* It asks for files as a query does. The result is the contents, and then a struct derived_note. */
job_handler run_requested_file_job;
