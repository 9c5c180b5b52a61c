/* The job that answers a query. */
#pragma once

#include "inspector/query.h"
#include "worker/jobs/remote_catalog.h"

/*
 * The head is a struct query_job, and the body is the parameters as JSON, a NUL, and the query's
 * body; or else that is in the job's file. The result is a letter, QUERY_JSON or QUERY_TEXT, and
 * then the answer; or else that came before, as a LONG_ANSWER.
 */
job_handler run_query_job;

enum {
	QUERY_JSON = 'j',
	QUERY_TEXT = 't',
};

enum {
	LONG_ANSWER = AFTER_CATALOG_MESSAGES, /* brings an unnamed file */
};

struct query_job {
	code_reference handler; /* a query_handler */
	uint32_t no_indexes;
	uint32_t runs_once; /* even if it has rejected an index */
	char warning[576];  /* for an answer in JSON; or empty */
	uint64_t body_file_size;
	uint64_t takes_long_answer;
};
