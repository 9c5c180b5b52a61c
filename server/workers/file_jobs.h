/* The jobs that read packages and make store entries. */
#pragma once

#include "indexer/package/extract.h"
#include "server/workers/worker.h"

/* clang-format off */
/*				head			body			descriptor */
job_handler run_scan_job;    /* struct scan_job		path			the package */
job_handler run_extract_job; /* struct extract_job	struct extraction[]	the container */
job_handler run_derive_job;  /* struct derive_job	see enum derivation	the source entry */

enum {
	ASK_WANTED = FIRST_JOB_MESSAGE, /* struct store_key; the answer is a uint8_t */
	TELL_PREPARED,			/* struct store_key, and the entry's descriptor */
	TELL_PROGRESS,			/* a double, and the records so far as the body */
};
/* clang-format on */

struct scan_job {
	uint64_t size;
	int64_t mtime;
	uint64_t key_namespace;
	uint32_t loose;
	uint32_t threads;
};

struct extract_job {
	uint64_t size;
	uint32_t loose;
	uint32_t threads;
	struct extraction target;
};

enum derivation {
	DERIVE_PLAIN_COPY,
	DERIVE_LINKED,  /* the body is struct section_address[] */
	DERIVE_SECTION, /* the body is its name */
};

struct derive_job {
	uint64_t how; /* enum derivation */
	struct store_key source, result;
	uint64_t base;
};
