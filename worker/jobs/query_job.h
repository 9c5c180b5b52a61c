/* The job that answers a query, and the catalog through which jobs ask the server for files. */
#pragma once

#include "inspector/query.h"
#include "worker/jobs/worker.h"

/*
 * The head is a struct query_job, and the body is the parameters as JSON, a NUL, and the query's
 * body. The result is a letter, QUERY_JSON or QUERY_TEXT, and then the answer.
 */
job_handler run_query_job;

enum {
	QUERY_JSON = 'j',
	QUERY_TEXT = 't',
};

struct query_job {
	code_reference handler; /* a query_handler */
};

enum {
	ASK_FILE = FIRST_JOB_MESSAGE, /* struct file_question; the answer is a struct file_answer */
	ASK_MATCHES, /* struct file_filter; the answer's body is struct identity[] */
	ASK_SPLIT,   /* struct split_question; the answer is a uint64_t size, and a descriptor */
};

struct file_question {
	struct build_id id;
	uint8_t role;
	uint8_t wants_contents; /* then the answer brings a descriptor */
};

struct split_question {
	uint64_t dwo_id;
	struct build_id near;
};

struct file_answer {
	uint64_t version;       /* changes with the bytes, and with the identity */
	uint64_t split_version; /* changes when the server learns of a .dwo or .dwp file */
	uint64_t size;
	struct identity identity;
};

struct remote_catalog {
	struct catalog catalog;
	struct worker *worker;
};

struct remote_catalog remote_catalog_of(struct worker *worker);
